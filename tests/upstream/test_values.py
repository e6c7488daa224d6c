"""A value in a graph's state comes back the same, type and all, or its save is refused by name."""

import enum
import io
import re
import sys
import threading
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import InitVar, dataclass, field
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from fractions import Fraction
from importlib import resources
from pathlib import Path, PureWindowsPath
from typing import Any, Generic, NamedTuple, TypeVar
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
import ormsgpack
import pytest
from dateutil import tz
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from langchain_core.documents import Document
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.graph import MessagesState
from langgraph.types import Command, Send, interrupt
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    HttpUrl,
    PrivateAttr,
    RootModel,
    SecretStr,
    TypeAdapter,
    field_validator,
)

from cuaderno import InvalidInput, UnreadableState, tokens
from cuaderno.core.labels import Actor
from cuaderno.runs import inputs
from cuaderno.server.app import create_app
from cuaderno.threads import retention
from cuaderno.upstream.serde import Serde
from tests.support.agents import chain

T = TypeVar("T")
MADRID = ZoneInfo("Europe/Madrid")


class Box(MessagesState):
    value: Any


class Text(str):
    __slots__ = ()


class Number(int):
    pass


class Rows(list):
    def __init__(self, title, rows):
        super().__init__(rows)
        self.title = title


class Table(dict):
    pass


class Level(enum.IntEnum):
    LOW = 1


class Tone(enum.StrEnum):
    DRY = "dry"


class Corner(enum.Enum):
    ORIGIN = (0, 0)


class Rights(enum.Flag):
    READ = 1
    WRITE = 2


class Pair(NamedTuple):
    left: Any
    right: Any = None


@dataclass(frozen=True, slots=True)
class Frozen:
    inner: Any


@dataclass
class Priced:
    inner: Any
    rate: InitVar[int]
    cents: int = 1
    total: int = field(init=False)

    def __post_init__(self, rate):
        self.cents *= 100
        self.total = self.cents * rate


@dataclass
class Guarded:
    inner: Any

    def __post_init__(self):
        self.lock = threading.Lock()


class Animal(BaseModel):
    legs: int = 4


class Dog(Animal):
    name: str = "Rex"

    class Collar(BaseModel):
        size: int = 1


class Order(BaseModel):
    model_config = ConfigDict(extra="allow")
    inner: Any = Field(alias="Inner")
    pet: Animal = Dog()
    cents: int = 1
    hidden: int = Field(0, exclude=True)
    _note: str = "none"

    @field_validator("cents")
    @classmethod
    def _in_cents(cls, value):
        return value * 100


class Locked(BaseModel):
    _lock: Any = PrivateAttr(default_factory=threading.Lock)


class Holder(BaseModel, Generic[T]):
    inner: T


class Names(RootModel[tuple[str, ...]]):
    pass


IntHolder = Holder[int]


def order(inner):
    made = Order(Inner=inner, cents=2, hidden=3, more=(inner,))
    made._note = "set"
    return made


def portrait(value):
    """All that can be told of a value, as something that `==` compares strictly."""
    found = [type(value)]
    if isinstance(value, np.ndarray | np.generic):
        found += [value.dtype, value.shape, value.tobytes(), value.flags.writeable]
    elif isinstance(value, enum.Enum | tzinfo):
        return [*found, repr(value)]
    elif isinstance(value, dict):
        found += [getattr(value, "default_factory", None), *(map(portrait, value.keys()))]
        found += map(portrait, value.values())
    elif isinstance(value, set | frozenset):
        found += sorted(repr(portrait(each)) for each in value)
    elif isinstance(value, list | tuple | deque):
        found += [getattr(value, "maxlen", None), *map(portrait, value)]
    elif isinstance(value, Frozen):
        found.append(portrait(value.inner))
    elif isinstance(value, BaseModel):
        found += [value.__pydantic_private__, portrait(value.model_extra or {})]
        found += [value.model_fields_set] if isinstance(value, Order | Animal) else []
    elif isinstance(value, HttpUrl):
        return [*found, str(value)]
    elif not isinstance(value, Priced):
        found.append(hex(value) if isinstance(value, int) else repr(value))
    return [*found, portrait(vars(value)) if getattr(value, "__dict__", None) else None]


ZONES = [
    None,
    UTC,
    MADRID,
    timezone(timedelta(hours=-3, seconds=1)),
    timezone(timedelta(hours=1), "CET"),
    tz.gettz("America/Santiago"),
    tz.UTC,
    tz.tzoffset("IST", 19_800),
    TypeAdapter(datetime).validate_python("2030-01-01T00:00+02:00").tzinfo,
]
KEYS = st.one_of(
    st.sampled_from(
        [None, True, Level.LOW, Tone.DRY, Corner.ORIGIN, Rights(3), Text("t"), Number(7), b"\xc4"]
    ),
    st.sampled_from([-0.0, 1e16, 1e22, 2**63, 2**64, -(2**63) - 1, 10**500, "\0", "\udc80", "x" * 5_000]),
    st.sampled_from([Fraction(1, 3), Decimal("1.10"), 1j, range(3), Path("/a/b"), PureWindowsPath("C:/a")]),
    st.integers(),
    st.floats(allow_nan=False),
    st.text(max_size=3),
    st.uuids(),
    st.dates(),
    st.timedeltas(),
    st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1), timezones=st.sampled_from(ZONES)),
)
ODD = [
    float("nan"),
    Decimal("-NaN"),
    bytearray(b"ab"),
    time(2, 30, tzinfo=MADRID, fold=1),
    datetime(2030, 10, 27, 2, 30, tzinfo=MADRID, fold=1),
    re.compile("a+", re.IGNORECASE),
    SecretStr("s"),
    ValueError("bad", 3),
    AIMessage("hi").text,
    Dog.Collar(),
    IntHolder(inner=1),
    Names(("a", "b")),
    HttpUrl("https://example.com/a?b"),
    np.float64(1.5),
    np.float32(1.5),
    np.bool(True),
    np.str_("a"),
    np.datetime64("2030-01-01"),
    np.array([]),
    np.array(["2030-01-01"], "datetime64[D]"),
    np.asfortranarray(np.arange(6).reshape(2, 3)),
    np.arange(12, dtype=">i2").reshape(3, 4)[::2, ::-1],
]


def containers(inner):
    few, pairs = st.lists(inner, max_size=3), st.dictionaries(KEYS | st.tuples(KEYS), inner, max_size=3)
    return st.one_of(
        *(few.map(kind) for kind in (list, tuple, deque, lambda items: deque(items, 5))),
        *(pairs.map(kind) for kind in (dict, Table, Counter, lambda items: defaultdict(list, items))),
        pairs.map(lambda items: OrderedDict(reversed(items.items()))),
        few.map(lambda items: Rows("title", items * 5)),
        *(st.sets(KEYS, max_size=3).map(kind) for kind in (set, frozenset)),
        *(inner.map(kind) for kind in (Pair, Frozen, order, lambda each: Priced(each, 2))),
        inner.map(lambda each: [*range(10), {"key": each}]),
        inner.map(lambda each: Document("text", metadata={"key": each})),
    )


VALUES = st.recursive(KEYS | st.sampled_from(ODD), containers, max_leaves=8)


def holding(checkpointer, value):
    nodes = ("keep", lambda _: {"value": value}), ("ask", lambda _: interrupt("?") and None)
    return chain(checkpointer, *nodes, state=Box)


@settings(max_examples=600, suppress_health_check=list(HealthCheck))
@given(VALUES)
def test_any_value_comes_back_the_same(value):
    assert portrait(Serde().loads_typed(Serde().dumps_typed(value))) == portrait(value)


def test_through_postgres_as_state_as_a_write_and_as_a_queued_input(memory, scope):
    inline = [-0.0, 1e16, 1e22, 1.0, 5e-324, 10**5_000, 2**64, Level.LOW, Tone.DRY, Text("t"), "x" * 5_000]
    for n, value in enumerate([*inline, *ODD, Counter("aab"), order(Pair(1)), Rows("t", [AIMessage("a")])]):
        thread, graph = scope.thread(str(n)), holding(memory.checkpointer, value)
        thread.run(graph, "go")
        assert portrait(thread.run(graph, Command(resume="yes"))["value"]) == portrait(value)
        saved = memory.checkpointer.list(thread.config)
        [written] = [write for each in saved for _, name, write in each.pending_writes if name == "value"]
        assert portrait(written) == portrait(value)
    given, thread = {"value": [*inline, *ODD[:-1]]}, scope.thread("queued")
    thread.submit("agent", given)
    assert portrait(thread.run(chain(memory.checkpointer, ("a", lambda _: None), state=Box))["value"]) == (
        portrait(given["value"])
    )


@pytest.mark.parametrize("library", ["zoneinfo", "dateutil", "pytz"])
def test_a_day_later_across_a_clock_change(library):
    noon = datetime(2030, 3, 30, 12)
    if library == "pytz":
        noon = pytest.importorskip("pytz").timezone("Europe/Madrid").localize(noon)
    else:
        noon = noon.replace(tzinfo=MADRID if library == "zoneinfo" else tz.gettz("Europe/Madrid"))
    back = Serde().unpack(Serde().pack(noon))
    assert (back.tzinfo, str(back + timedelta(1))) == (noon.tzinfo, str(noon + timedelta(1)))


def unsaveable():
    @dataclass
    class Local:
        pass

    class Moment(datetime):
        pass

    loop, madrid = [], resources.files("tzdata") / "zoneinfo/Europe/Madrid"
    loop.append(loop)
    return [
        object(),
        Local(),
        Moment(2030, 1, 1),
        loop,
        memoryview(b"a"),
        defaultdict(lambda: 1),
        OSError(2, "gone"),
        np.array([object()]),
        np.zeros(1, [("a", "i4")]),
        np.ma.array([1], mask=[True]),
        datetime(2030, 1, 1, tzinfo=tz.tzstr("EST5EDT")),
        datetime(2030, 1, 1, tzinfo=ZoneInfo.from_file(io.BytesIO(madrid.read_bytes()))),
        [ToolMessage("r", tool_call_id="c", artifact=Local())],
    ]


def test_what_would_not_come_back_is_refused_by_its_key(memory, scope):
    for n, value in enumerate(unsaveable()):
        with pytest.raises(InvalidInput, match="can't be saved, at 'value'"):
            scope.thread(str(n)).run(holding(memory.checkpointer, value), "go")
    with pytest.raises(InvalidInput, match=r"at 'value' → 'inner' → 'deep': a builtins\.object"):
        scope.thread("queued").submit("agent", {"value": Frozen({"deep": object()})})


def test_what_a_class_makes_for_itself_is_made_again():
    guarded, locked = Serde().unpack(Serde().pack([Guarded((1,)), Locked()]))
    assert (guarded.inner, guarded.lock.locked(), locked._lock.locked()) == ((1,), False, False)


def test_a_class_may_gain_a_field_with_a_default(monkeypatch):
    saved, module = Serde().pack([Animal(legs=2), Frozen(1)]), sys.modules[__name__]
    monkeypatch.setattr(module, "Animal", Dog)
    monkeypatch.setattr(module, "Frozen", Priced)
    animal, priced = Serde().unpack(saved)
    assert (animal, priced.inner, priced.cents) == (Dog(legs=2), 1, 1)


def test_a_listed_model_brings_the_classes_that_it_declares():
    strict = Serde([(__name__, "Order")])
    assert strict.unpack(strict.pack(Order(Inner=Counter("a"), pet=Animal()))).pet == Animal()
    with pytest.raises(UnreadableState, match="Table, which is not on"):
        strict.unpack(strict.pack(Order(Inner=Table(), pet=Animal())))


def test_a_transcript_is_read_without_the_classes_in_it(memory, scope, monkeypatch):
    result = ToolMessage("r", tool_call_id="c", artifact=[Animal(), Frozen((1,)), Text("t")])
    thread, graph = scope.thread("t"), chain(memory.checkpointer, ("a", lambda _: None), state=Box)
    thread.run(graph, {"messages": [result]})
    assert portrait(graph.get_state(thread.config).values["messages"][0].artifact) == portrait(
        result.artifact
    )
    for name in ("Animal", "Frozen", "Text"):
        monkeypatch.delattr(sys.modules[__name__], name)
    assert thread.messages()[0].artifact == [{"legs": 4}, {"inner": (1,)}, "t"]


def test_any_question_can_be_shown_over_http(memory, scope, database):
    token = tokens.create(database, Actor(scope.labels)).secret
    client = TestClient(create_app(memory, per_minute=1_000), headers={"authorization": f"Bearer {token}"})
    for n, value in enumerate(
        ["\udc80", 10**500, {(1, 2): Counter("a"), None: 1}, order(Priced(1, 2)), *ODD]
    ):
        graph = chain(memory.checkpointer, ("a", lambda _, value=value: interrupt([value])), state=Box)
        scope.thread(str(n)).run(graph, "go")
        assert client.get(f"/threads/{n}").json()["interrupts"]


@pytest.mark.parametrize(
    "named",
    [
        ["cuaderno", "instance", ["subprocess", "Popen", None, {}]],
        ["cuaderno", "instance", ["this", "s", None, {}]],
        ["cuaderno", "instance", ["collections", "defaultdict", ["print", {}], {}]],
        ["cuaderno", "model", ["os", "getcwd", {}, {}, {}, {}, []]],
        ["cuaderno", "zone", ["tzfile", "/usr/share/zoneinfo/UTC"]],
        ["cuaderno", "zone", ["pytz.open_resource", "UTC"]],
        [__name__, "Rows", ["title", []]],
    ],
)
def test_our_own_forms_call_nothing_either(named):
    with pytest.raises(UnreadableState):
        Serde().loads_typed(("msgpack", ormsgpack.packb(ormsgpack.Ext(1, ormsgpack.packb(named)))))
    assert "this" not in sys.modules


def test_what_stock_wrote_is_read_as_stock_reads_it():
    stock = JsonPlusSerializer()
    values = [
        Pair(1),
        Frozen([1]),
        Animal(),
        Level.LOW,
        Send("a", 1),
        deque([1]),
        UUID(int=1),
        date.min,
        *ODD[3:7],
    ]
    for value in values:
        saved = stock.dumps_typed(value)
        assert Serde().loads_typed(saved) == stock.loads_typed(saved)


def test_an_inputs_digest_is_the_first_releases():
    noon = datetime(2030, 3, 30, 12, tzinfo=MADRID)
    given = {"messages": [HumanMessage("hi")], "value": [noon, Counter("a"), Text("t"), deque([1], 2), (1,)]}
    assert inputs.digest(Serde(), given).hex() == "da85d21f9dd690ebfe65933a8d0ef77b"


def test_values_that_stock_kept_inline_outlive_later_steps(memory, scope, url, database):
    for n, value in enumerate(['long "é" ' * 1_000, "y" * 5_000]):
        with PostgresSaver.from_conn_string(url) as stock:
            holding(stock, value).invoke({"messages": "go"}, {"configurable": {"thread_id": str(n)}})
        thread, graph = scope.adopt(str(n), str(n)), holding(memory.checkpointer, None)
        thread.run(graph, Command(resume="yes"))
        graph.update_state(thread.config, {"messages": "later"})
        assert retention.keep_latest(database, thread.id)
        assert graph.get_state(thread.config).values["value"] == value
