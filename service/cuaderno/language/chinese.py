"""Chinese words. english.py explains each name."""

GRAMMAR = "的 了 是 在 和 与 吗 呢 吧 把 被 这 那 哪 什 么 什么 哪些 哪个 怎么 如何 多少 谁"
