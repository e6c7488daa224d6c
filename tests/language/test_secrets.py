"""Credentials as notes give them, and the ordinary facts that resemble them. The lines are model-written."""

import base64
import random
import string
import time

import pytest

from cuaderno.language.secrets import found_in


def drawn(count, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(count).choices(alphabet, k=count))


HEX = "0123456789abcdef"

CREDENTIALS = [
    *r"""
DB_PASS=plumtree7
export SMTP_PWD=marmalade
ADMIN_PW="quince jam"
PGPASSWORD=otter psql -h db.internal
MYSQL_ROOT_PASSWORD: rootbeer
SECRET_KEY=django-insecure-wobble
JWT_SECRET=keyboardcat
DEPLOY_TOKEN=t9x2kq7m
Set `REDIS_PASS=fennel` in .env
dbPassword: "larkspur"
clientSecret = 'q8Zr2mVx'
smtpPass: gr4nite
{"user": "ana", "password": "sunflower"}
{"apiKey":"k3j9x0qpl2"}
spring.datasource.password=tangerine
password = walnut
password: swordfish
**Password:** `moonbeam`
requirepass foxglove9
Server=db;User Id=sa;Password=Thistle;Encrypt=true
Driver={ODBC};Uid=app;Pwd=heron22;
host=db user=app password=pelican dbname=orders
jdbc:mysql://db/orders?user=app&password=kestrel
redis://:bramble@cache:6379/0
amqp://guest:s3cr3t!x@mq.internal
mongodb+srv://app:p%40ss99@cluster0.example.net
mysql -u root -pPlumtree orders
mysqldump -h db -uapp -p'old oak' orders
curl -u admin:hunter2 https://ci.example.com
curl -s --user ana:juniper https://ci.example.com/api
run the importer with --password tulip44
mongosh --username app --password=clover
sshpass -p raspberry ssh pi@sensor
docker login -u ana -p wh4le registry.example.com
redis-cli -h cache -a nettle5 ping
CREATE USER app WITH PASSWORD 'gooseberry';
CREATE USER app IDENTIFIED BY 'damson';
login: admin / hunter2
Grafana login is admin/gr4fana!
user admin, pass hunter2
username: ana, password: bluebell
user: root pw: toor
creds admin:hunter2
Staging credentials: qa@example.com / Winter2026
Log in with ana / Maple#12
The PIN is 4821
SIM PIN: 0093
Card PIN 7714
Door code: 4471#
The gate code is 1984
The alarm code for the warehouse is 220719
Recovery code: 8f3k-29dm-x7q1
backup codes: 1849 2201, 7730 5512
The safe combination is 12-34-56
wifi password: purplemonkey
The wifi password is sunnymeadow
Guest Wi-Fi: Harbour / seagull2024
WPA key: lighthouse88
passphrase: correct horse battery staple
The GPG passphrase is "the owl flies at dusk"
The password is `marigold`
Her password is butterscotch.
I changed the root password to Zebra!Zebra
Use password 'letmein' for the demo box
The db pass is plumtree7
La contraseña es mariposa
contraseña del wifi: casaverde
La clave del router es gato1234
usuario admin, clave tortuga9
credenciales: admin / verano26
El PIN de la tarjeta es 5530
El código de la puerta es 7788
密码：plumtree
数据库密码为 Hx82kd
WiFi密码是88886666
账号admin，密码hunter2
门禁码：4471
口令是“芝麻开门”
ＤＢ＿ＰＡＳＳ＝plumtree7
密码改成了qwer1234
The Jenkins admin password is Cobalt-Fox-19, per Marek
Staging DB: host pg2, user reports, password lanternfish
NAS login: backup / Tr33house
RABBITMQ_DEFAULT_PASS: bunnyhop
-e POSTGRES_PASSWORD=postgres
keystore password = changeit
storePassword 'andr0id!'
<password>Gannet41</password>
machine api.example.com login ana password ospreys
ldapsearch -D cn=admin -w Lichen88 -b dc=acme
openssl pkcs12 -export -passout pass:sandpiper
echo 'deploy:Walrus7' | chpasswd
wget --http-password=periwinkle https://files.example.com
The voicemail PIN was reset to 902211
Lockbox code is 3317 (side entrance)
Zoom passcode: 448201
iPad unlock code: 112358
2FA recovery codes: a1b2c-3d4e5, f6g7h-8i9j0
The office wifi is AcmeGuest, password welcomehome
Temp password for Priya: Autumn2026!
Test account: qa1@example.com / Passw0rd!
pw for the shared drive is `otterslide`
Marek said the sudo password is "blue cheese"
Default creds are admin/admin
smtp://alerts%40acme.com:Cr4ne@smtp.acme.com:587
STRIPE_WEBHOOK_SECRET: 8fj2k1m9zq
session_secret: correcthorse
'passwd' => 'tadpole',
Password - Kingfisher3
Root password on the old box is still trustno1
Clave de acceso: Lince2025
La contraseña del portátil de Ana es girasoles
Usuario: jlopez / Contraseña: naranjo
Cambié la contraseña a Otoño#44
El código de la alarma es 2580
服务器root密码是 Lx@2026
测试账号：test01 / Abc12345
银行卡密码：６６８８９９
无线密码为「meihua」
大门密码 1357#
user/pass: ana / juniper
""".strip().splitlines(),
    f"Authorization: Basic {base64.b64encode(b'ana:fig').decode()}",
    f"X-Api-Key: {drawn(20, HEX)}",
    f"The webhook secret is {drawn(16)}",
    f"令牌：{drawn(24, HEX)}",
    "database:\n  user: app\n  password: cowslip\n  port: 5432",
]

FACTS = r"""
tests pass: 412
boarding pass: seat 14A
first pass: 3 errors
second pass: cleanup
PASS=412 FAIL=3
pass rate: 98.5%
The ski pass is 45EUR
RENDER_PASS=2
bypass=true
compass: north2
DB_PASS is read from Vault
DB_PASS=$VAULT_PW
DB_PASS=${DB_PASS:-}
DB_PASS=<your password>
DB_PASS=****
DB_PASS=$(vault kv get -field=pw db)
DB_PASSWORD_FILE=/run/secrets/db
password: "{{ vault_db_password }}"
password = os.environ["DB_PASS"]
password=settings.db_password
password: str
password: stored in 1Password
password: 1Password
Password: ask Ysolde
password: required
Password policy: 12 characters minimum
Password reset: self-service
Password hashing: bcrypt
The password is wrong
The password was changed on 2026-03-02
The password is case-sensitive.
The password is in `secrets.yaml`
The password field is `user_pw`
The password manager is KeePassXC
The password expires in 90d
PASSWORD_MIN_LENGTH=12
PasswordAuthentication no
passphrase: none
passphrase: kept in the team vault
MAX_TOKENS=4096
max_token: 8192
eos_token="</s>"
TOKEN_TTL=3600
The token is valid for 15min
token: expired
next_page_token: null
PIN the version to 3.11
pin numpy to 1.26.4
The LED is on pin 13
The PIN is 6 digits
Pin: 2026.1
sort key: created_at
upload key: held by Ysolde
PARTITION_KEY=tenant_id
cache key: user:1234:profile
The API key is rotated monthly
secretName: orders-tls
The secret is patience
SSH key: ed25519
mkdir -p build
ssh -p 2222 deploy@bastion
mysql -u root -p orders
mysql -h db -P3306
docker run -u 1000:1000 -p 8080:80 nginx
curl -u $USER:$TOKEN https://ci.example.com
curl -u user:password https://ci.example.com
docker login --password-stdin
The --password flag is deprecated
PWD=/home/ana
redis://cache:6379/0
postgresql://app:${DB_PASS}@db/orders
login: SSO / Okta
Login: Google/GitHub
credentials: ~/.aws/credentials
Authorization: Bearer <token>
Authorization: Basic auth is off
The exit code is 137
Zip code: 94110
Error code: 5003
The door code changes every Monday
Recovery codes: printed and kept in the safe
La contraseña está en Vault
La contraseña es obligatoria
contraseña: guardada en Bitwarden
La clave es practicar
clave primaria: id_cliente
El código postal es 28013
密码存放在1Password里
密码：见Vault
密码长度为12位
密码是必填项
错误码：4003
Password rotation: quarterly
Password login is disabled on the bastion
The admin password is different on each host
DB password: Doppler
The password for staging is in AWS Secrets Manager
Password reset emails go out through SES
Forgot-password link: /account/reset
The password is mandatory for guests
Wifi password: on the whiteboard
password_hash = bcrypt(password)
ALLOW_EMPTY_PASSWORD=yes
POSTGRES_PASSWORD=${{ secrets.PG }}
Set SMTP_PASS in the CI settings
Lint pass: 0 warnings
All 37 checks pass on py3.12
Forward pass: 120ms, backward pass: 310ms
Day pass: 12.50
The optimiser runs with LLVM_PASS=mem2reg
Login: OAuth2/OIDC
Login page: app.example.com/login2
Credentials: IAM role/AssumeRole
Login latency is p50/p99 = 80/400 ms
Token budget: 120000
The CSRF token is sent as X-CSRF-Token
Idempotency key: order_id+attempt2
The Redis key is session:{user_id}:v2
Jira key: PLATFORM-10234
Secret: prod/orders/db-v2
Pin 1 is ground and pin 40 is clock
We pin 2024.10 of the base image
Status code 4040 means a closed account
The access code is sent by SMS
mysql -u app -p < dump.sql
psql -p 5433 -U app -W
La contraseña es demasiado corta
Fecha clave: 15mar2026
La contraseña se cambia cada 90 días
密码由运维保管
密码为8到16位
密码：bcrypt加密存储
""".strip().splitlines()


@pytest.mark.parametrize("text", CREDENTIALS)
def test_a_credential_is_found(text):
    assert found_in(text)


@pytest.mark.parametrize("text", FACTS)
def test_an_ordinary_fact_is_no_credential(text):
    assert found_in(text) is None


@pytest.mark.parametrize(
    "run",
    ["a", " ", "_", "//", "sk-", "eyJ", "pass_", "password ", "PWD=$", "mysql ", "密码", "\u0316\u0301"],
)
def test_a_long_run_is_read_to_its_end_in_linear_time(run):
    started = time.process_time()
    assert found_in(f"{run * (200_000 // len(run))}\nDB_PASS=plumtree7")
    assert time.process_time() - started < 10


def test_a_credential_is_found_wherever_it_stands_in_a_long_text():
    for length in range(0, 4200, 7):
        assert found_in(f"{'and so on ' * 420:.{length}} DB_PASS=plumtree7 and more")
