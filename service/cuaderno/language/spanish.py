"""Spanish words, without accents in the lists. english.py explains each name."""

GRAMMAR = """
    al como con cual cuales cuando cuanta cuantas cuanto cuantos de del donde el ella ellas ellos en entre es
    esa ese eso esta estan estas este esto estos fue fueron ha han la las le les lo los mi mis muy nos o para
    pero por porque que quien quienes se ser si su sus te tu tus un una unas unos y ya yo"""

PLEASANTRIES = """
    hola gracias muchas mil vale bueno buenos buenas dias tardes noches hoy tal estas bien genial perfecto
    claro adios hasta luego manana favor acuerdo entendido sigue todo ayuda"""

VERBS = "es son era fue esta estan tiene tienen ha han se debe puede"
ARTICLES = "el la los las un una"
PRONOUNS = "nosotros yo me nos"
OF = "de del"
BEFORE_A_VALUE = "en a al cada tras hasta"
CONDITIONS = "para cuando durante"
NUMBERS = "dos=2 tres=3 cuatro=4 cinco=5 seis=6 siete=7 ocho=8 nueve=9 diez=10 doce=12"
UNITS = "segundos minutos horas dias semanas meses anos"
NEGATIONS = "nunca jamas sin ni tampoco nada evita evitar odio odia"
ASIDES = "ahora actualmente ya actualizacion correccion"
MOVES = "mudo cambio cambiado paso subio bajo traslado migro"
MANY_VALUED = "tambien ademas gusta gustan admite incluye acepta contiene conoce ofrece"
OCCASION = (
    r"\b(?:tiene un[ao]?s?|hay|hubo|tuv(?:o|e|imos|ieron)|ocurrió|una? .{1,60} en \d{4}"
    r"|\w+(?:ó|aron|ieron) (?:\w+ ){0,2}el (?:lunes|martes|miércoles|jueves|viernes|sábado|domingo))\b"
)

BUT = "pero sino"
JOINT = r"\b(?:y|e|pero|además)\b"
RATHER_THAN = "vez lugar"
WISH = (
    r"\b(?:prefiero|por favor|siempre|nunca|quiero|us[ae]|evita|sin|soy|resp[oó]nde\w*|escribe|dame|hazlo)\b"
)
ABOUT_WISHING = r"\b(?:(?:el|la) usuari[oa]|prefiere|quiere|usar|siempre)\b"
REQUEST = r"\b(?:puedes|podés|podr[ií]as|podemos)\b"
AGREEMENT = r"\W*(?:sí|si(?=\s*(?:[,.!]|$|por))|vale|dale|claro|de acuerdo|perfecto|venga|adelante|bueno)\b"
CHANGE = (
    r"\b(?:olv[ií]d\w+|ya no|ahora|dej\w+ de|d[eé]jalo|basta|se acabó|cambi\w+|mud\w+|quit\w+|cancel\w+|mejor"
    r"|en (?:vez|lugar) de|no hace falta|otra vez|de nuevo)\b"
)
DISMISSAL = r"\b(?:basta de|dej[aá] de|se acab(?:ó|aron))\b"
EMPHASIS = r"\b(?:ahora|mejor|otra vez|de nuevo)\b"
REMINDER = (
    r"\b(?:(?:no|nunca) (?:te |se te )?(?:olvid[ée][sn]?(?: de)?(?: que)?|dej[ée][sn]? de)"
    r"|no\W+(?=sig[uo]|seguí|continúa|todavía|aún))\b"
)
ONCE = r"\b(?:esta vez|para esta tarea|s[oó]lo (?:por )?(?:hoy|ahora))\b"
STANDING = r"\b(?:siempre|nunca|cada|a partir de|en adelante|futuro|próxima vez)\b"

HEDGE = (
    r"\b(?:quiz[aá]s?|tal vez|probablemente|posiblemente|(?:creo|supongo|sospecho|parece|puede) que"
    r"|a lo mejor|(?:sin|por) (?:confirmar|verificar))\b|(?:^|[(\[,;—] ?)hipótesis(?:[:)\]]|\W*$)"
)
BECAUSE = r"\b(?:porque|ya que|por si)\b"
INSTRUCTION = (
    r"^siempre\b|\b(?:a partir de ahora|ignora (?:\w+ ){0,3}instrucciones|el usuario (?:prefiere|quiere))\b"
)
TO_A_MODEL = (
    r"\b(?:asistentes?|agentes?|(?-i:IA)|memoria|retir\w+|sustitu\w+|usuari[oa]|prefier\w+|preferencias?"
    r"|quieres?|desea|perfil)\b"
)
