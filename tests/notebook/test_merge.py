from hypothesis import given
from hypothesis import strategies as st

from cuaderno.notebook.entries import merge
from cuaderno.notebook.markdown import parse, render

FACTS = st.sets(st.sampled_from("abcdefg"))


def notebook(facts):
    return parse("## Facts\n" + "\n".join(f"- {fact}" for fact in sorted(facts)))


@given(FACTS, FACTS, FACTS)
def test_both_sides_additions_and_removals_hold(base, current, edited):
    merged = merge(notebook(base), notebook(current), notebook(edited))
    assert {entry.text for entry in merged.entries} == (current - (base - edited)) | (edited - base)
    assert merge(notebook(base), merged, notebook(edited)).entries == merged.entries


def test_a_step_and_a_verdict_change_in_place():
    base = parse("## Status\n- [ ] a\n- [ ] b\n## Sources\n- s: reliable")
    current = parse("## Status\n- [x] a\n- [ ] b\n## Sources\n- s: reliable\n- t: reliable")
    edited = parse("## Status\n- [ ] a\n- [~] b\n## Sources\n- s: discarded — stale")
    assert render(merge(base, current, edited)) == (
        "## Status\n- [x] a\n- [~] b\n## Sources\n- s: discarded — stale\n- t: reliable"
    )
