"""Spanish words, without accents in the lists. english.py explains each name."""

GRAMMAR = """
    al como con cual cuales cuando cuanta cuantas cuanto cuantos de del donde el ella ellas ellos en entre es
    esa ese eso esta estan estas este esto estos fue fueron ha han la las le les lo los mi mis muy nos o para
    pero por porque que quien quienes se ser si su sus te tu tus un una unas unos y ya yo"""
