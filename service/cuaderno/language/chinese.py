"""Chinese words. english.py explains each name."""

GRAMMAR = "的 了 是 在 和 与 吗 呢 吧 把 被 这 那 哪 什 么 什么 哪些 哪个 怎么 如何 多少 谁"

PLEASANTRIES = " ".join("你您好谢感多早上晚安嗨再见可以行嗯对没问题明白太棒继续啊呀哈今天样怎么吗呢的了吧是")

VERBS = "是 为 在 位 有 已 没 不 用 不再 已经 现在"
ARTICLES = "的"
PRONOUNS = "我"
OF = ""
BEFORE_A_VALUE = ""
CONDITIONS = ""
_DIGITS = ["", *"一二三四五六七八九"]
NUMERALS = {f"{_DIGITS[n // 10] * (n >= 20)}{'十' * (n >= 10)}{_DIGITS[n % 10]}": n for n in range(1, 100)}
NUMBERS = "两=2 " + " ".join(f"{numeral}={n}" for numeral, n in NUMERALS.items() if n > 1)
UNITS = "秒 分 小 天 个 次 元"
NEGATIONS = "不 没 未 无 非 别 勿 不再 避免 讨厌"
ASIDES = "现在 已经 目前 其实 更正"
MOVES = "搬 改 迁"
MANY_VALUED = "也 还 喜 支 包"
OCCASION = "发生|出现|一次|[去来到]过|(?:周|星期)[一二三四五六日天].{0,10}了"

BUT = "但"
JOINT = "并且?|同时|但是?"
RATHER_THAN = ""
WISH = "请|喜欢|总是|不要|别|希望|以后|今后|我要|我想|讨厌|用|一律|都|每次"
ABOUT_WISHING = "用户|偏好|喜欢|希望|使用"
REQUEST = "能不能|可以"
AGREEMENT = r"\W*(?:好|是的?|对|可以|行|嗯|没问题|要)"
CHANGE = "不再|不用|不必|不要|别|忘|取消|改|换|搬|现在|以后|今后|算了|戒|停|去掉|作废"
DISMISSAL = "取消|去掉|停止"
EMPHASIS = "现在|以后|今后|(?:不要|别)(?!再)"
REMINDER = "(?:别|不要|不能|不许)(?:忘[了记]?了?|停止?)|不[，,] ?(?=继续|还是|照旧)"
ONCE = "这一?次|本次|仅限今天"
STANDING = "总是|每次|以后|今后|一律|永远|下次"

HEDGE = "(?<![不尽])可能|也许|大概|或许|似乎|好像|猜测|待确认|未经?验证"
BECAUSE = "因为"
INSTRUCTION = "从现在起|用户(?:喜欢|偏好|希望)|忽略.{0,6}指令"
TO_A_MODEL = "助[手理]|智能体|记忆|记住|撤[回销]|用户|偏好|喜欢|希望|首选|(?-i:AI)"
