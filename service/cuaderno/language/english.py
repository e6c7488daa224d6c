"""English words. english.py, spanish.py and chinese.py have the same names."""

GRAMMAR = """
    a about am an and any are as at be been being both but by could did didn do does doesn doing for from had
    has have having he her hers him his how i if in into is isn it its me my of on or our ours she should so
    some such than that the their theirs them then there these they this those to too very was wasn we were
    what when where which while who whom whose why with would you your yours"""
"""They only hold a sentence together, so they are not indexed. None means something in another language."""
