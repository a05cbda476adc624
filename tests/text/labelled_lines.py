"""These lines are model-written and model-labelled test data for secret masking."""

import base64
import string
import uuid

ALNUM = string.ascii_letters + string.digits
URLSAFE = ALNUM + "-_"
WORDS = (
    "autumn",
    "harbor",
    "falcon",
    "maple",
    "thunder",
    "copper",
    "lantern",
    "meadow",
    "pepper",
    "rocket",
    "walnut",
    "glacier",
    "monkey",
    "orange",
    "velvet",
    "bamboo",
)

# Fill a template with template.replace("<V>", value); some templates hold braces.
SECRET_FORMS = [
    # Webhook and bot URLs
    ("告警机器人地址 https://open.feishu.cn/open-apis/bot/v2/hook/<V>", "uuid"),
    ("notify_url: https://open.larksuite.com/open-apis/bot/v2/hook/<V>", "uuid"),
    ("企微群机器人：https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=<V>", "uuid"),
    ("curl 'https://oapi.dingtalk.com/robot/send?access_token=<V>' -d @msg.json", "hex64"),
    ("Build alerts go to https://discord.com/api/webhooks/<V>", "discord_path"),
    ("curl -s https://api.telegram.org/bot<V>/sendMessage -d text=done", "telegram"),
    ("Post it to [the deploy channel](https://hooks.slack.com/services/<V>) when done.", "slack_path"),
    ("https://example.webhook.office.com/webhookb2/<V>", "teams_path"),
    # Spring and other Java properties
    ("spring.datasource.password=<V>", "human"),
    ("spring.data.redis.password = <V>", "word"),
    ("spring.security.oauth2.client.registration.sso.client-secret=<V>", "alnum32"),
    ("server.ssl.key-store-password: <V>", "digits"),
    ("java -Djasypt.encryptor.password=<V> -jar app.jar", "alnum16"),
    ('sasl.jaas.config=PlainLoginModule required username="app" password="<V>";', "alnum16"),
    # Markdown notes
    ("The staging password is `<V>`, please rotate it after the demo.", "human"),
    ("- **Password:** <V>", "human"),
    ("Grafana admin password: **<V>**", "human"),
    ("* **API key**: `<V>`", "alnum32"),
    ("| Client secret | <V> |", "urlsafe40"),
    ("> Wi-Fi passphrase: <V>", "passphrase"),
    # English chat
    ("fyi the root password is <V>", "human"),
    ("user: deploy  pw: <V>", "human"),
    ("I reset the db password to <V> this morning", "human"),
    ("here's the token for the sandbox: <V>", "hex40"),
    ("test creds: admin / <V>", "human"),
    ("Meeting passcode: <V>", "digits"),
    # Chinese labels
    ("数据库密码：<V>", "human"),
    ("测试环境账号 admin，密码是<V>，用完记得退出", "human"),
    ("跳板机口令: <V>", "word"),
    ("接口密钥：`<V>`", "hex32"),
    ("访问令牌为 <V>，有效期三十天", "alnum32"),
    ("小程序 AppSecret：<V>", "hex32"),
    ("邮箱授权码：<V>", "lower16"),
    ("压缩包解压密码 <V>", "digits"),
    ("**支付秘钥**：<V>", "alnum32"),
    ("Redis 密码已改成「<V>」", "human"),
    # XML
    ("    <password><V></password>", "human"),
    ('<property name="password" value="<V>"/>', "word"),
    ('<add key="ApiKey" value="<V>" />', "hex32"),
    ("<cfg:ClientSecret><V></cfg:ClientSecret>", "urlsafe40"),
    # JSON
    ('{"username": "admin", "password": "<V>"}', "word"),
    ('  "refresh_token": "<V>",', "urlsafe40"),
    ('{"app_id":"billing","appSecret":"<V>"}', "alnum32"),
    (r'DEBUG body="{\"user\":\"deploy\",\"passwd\":\"<V>\"}"', "human"),
    ('{"auths": {"registry.example.com": {"auth": "<V>"}}}', "basic"),
    # YAML, TOML and INI
    ("      POSTGRES_PASSWORD: <V>", "word"),
    ("  adminPassword: '<V>'  # change before launch", "strong"),
    ("ansible_become_pass: <V>", "human"),
    ("    - { name: DB_PASSWORD, value: <V> }", "alnum16"),
    ("    client-key-data: <V>", "base64_64"),
    ('signing_key = "<V>"', "base64_32"),
    ('smtp = { host = "mail.example.com", user = "noreply", pass = "<V>" }', "human"),
    ("aws_secret_access_key = <V>", "aws_secret"),
    ("PrivateKey = <V>", "base64_32"),
    # Environment files and exports
    ("ENCRYPTION_KEY=<V>", "hex64"),
    ('export AWS_SECRET_ACCESS_KEY="<V>"', "aws_secret"),
    ("DB_PASS=<V>", "word"),
    ("JWT_SECRET='<V>'", "passphrase"),
    ("APP_KEY=base64:<V>", "base64_32"),
    ('$env:SERVICE_TOKEN = "<V>"', "uuid"),
    ("ENV RABBITMQ_DEFAULT_PASS <V>", "alnum16"),
    # HTTP headers
    ("authorization: bearer <V>", "urlsafe40"),
    ("> authorization: basic <V>", "basic"),
    ('curl -H "Authorization: Token <V>" https://api.example.com/v1/jobs', "hex40"),
    ("X-API-Key: <V>", "uuid"),
    ("Ocp-Apim-Subscription-Key: <V>", "hex32"),
    ("Cookie: lang=en; sessionid=<V>", "hex32"),
    ("headers = {'Authorization': 'Bearer <V>'}", "jwt"),
    # Shell history
    ("curl -u admin:<V> https://ci.example.com/api/json", "human"),
    ("mysql -h db.example.com -uroot -p<V> orders", "human"),
    ("PGPASSWORD=<V> psql -h db.example.com -U app", "word"),
    ("redis-cli -h cache.example.com -a <V> ping", "alnum16"),
    ("sshpass -p '<V>' ssh deploy@bastion.example.com", "strong"),
    ("docker login registry.example.com -u deploy --password <V>", "alnum32"),
    ("kubectl create secret generic db --from-literal=password=<V>", "human"),
    ("keytool -list -keystore release.jks -storepass <V>", "word"),
    ("openssl pkcs12 -in client.p12 -passin pass:<V> -nodes", "alnum16"),
    # Connection strings and signed URLs
    ("Driver={ODBC Driver 18 for SQL Server};Server=db.example.com;Uid=sa;Pwd=<V>;", "human"),
    ("DATABASE_URL=postgres://app:<V>@db.example.com:5432/app", "alnum16"),
    ("redis://:<V>@cache.example.com:6379/0", "word"),
    ("jdbc:mysql://db.example.com:3306/shop?user=app&password=<V>&useSSL=true", "alnum16"),
    ("DefaultEndpointsProtocol=https;AccountName=example;AccountKey=<V>", "base64_64"),
    ("https://example.blob.core.windows.net/dumps/db.bak?sv=2022-11-02&sp=r&sig=<V>", "azure_sig"),
    ("GET https://api.example.com/cgi-bin/gettoken?corpid=demo&corpsecret=<V>", "urlsafe40"),
    # Source code, SQL and other config formats
    ('const apiKey = "<V>";', "alnum32"),
    ("define('DB_PASSWORD', '<V>');", "strong"),
    ('dataSource.setPassword("<V>");', "human"),
    ("app.config['SECRET_KEY'] = '<V>'", "hex64"),
    ("CREATE USER 'report'@'%' IDENTIFIED BY '<V>';", "human"),
    ("requirepass <V>", "alnum16"),
    ("machine git.example.com login deploy password <V>", "hex40"),
    ("//npm.example.com/:_authToken=<V>", "uuid"),
    # Vendor keys with no label
    ("try cloning with <V> instead", "github"),
    ("模型调用先用这个<V>，额度不多", "openai"),
    ("client = Client('<V>')", "anthropic"),
    ("the bot still runs on <V>", "slack_bot"),
    ("Checkout is failing with <V>.", "stripe"),
    ("地图服务换成 <V> 就好了", "google"),
    ("runner picked up `<V>` from the old config", "gitlab"),
    ("huggingface-cli whoami works with <V> now", "huggingface"),
]

HARMLESS_LINES = [
    # Type annotations and declarations
    "privateKey: Ed25519PrivateKey",
    "password: Optional[str] = None",
    "  accessToken: string;",
    "def login(username: str, password: SecretStr) -> Session:",
    "pub secret_key: Option<Vec<u8>>,",
    'Password string `json:"password,omitempty"`',
    "password VARCHAR(255) NOT NULL,",
    "val credentials: AWS4SigningCredentials",
    # Code that handles credentials
    "token = generateOAuth2AccessToken(user)",
    'password = getpass.getpass("Password: ")',
    'api_key = os.environ["SERVICE_API_KEY"]',
    "const secret = process.env.JWT_SECRET;",
    "self.password = password",
    "if password == confirm_password:",
    "client = Client(api_key=settings.api_key, timeout=30)",
    "secret = base64.b64decode(encoded_secret)",
    "token, err := issuer.Sign(ctx, claims)",
    'headers["Authorization"] = f"Bearer {access_token}"',
    "user.setPassword(encoder.encode(rawPassword));",
    "const [password, setPassword] = useState('');",
    "refreshToken: response.data.refreshToken,",
    "password = models.CharField(max_length=128)",
    '<input type="password" name="password" autocomplete="current-password">',
    "UPDATE users SET password = ? WHERE id = ?;",
    # English prose
    "The password is stored in the team vault.",
    "Password: at least twelve characters, with one digit.",
    "Action item: rotate the API key before the next release.",
    "The token is expired, so the job keeps retrying.",
    "We use Bearer authentication for all internal endpoints.",
    "**Secrets:** never paste them into chat.",
    "Basic authentication is disabled on the gateway.",
    "Key takeaway: smaller batches ship faster.",
    "error: password authentication failed for user deploy",
    "Authorization: handled by the gateway, not by each service.",
    "| password | string | required | The account password |",
    "The `password` field is now called `passphrase`.",
    # Chinese prose
    "密码：请找管理员申请",
    "密码长度至少 12 位，必须包含大小写字母和数字。",
    "令牌有效期为 7200 秒，过期后自动刷新。",
    "密钥统一存放在 Vault 中，不要提交到仓库。",
    "用户密码是用 Argon2id 哈希后保存的。",
    "这次请求消耗的 token 是上次的两倍。",
    "待办：给飞书机器人的 webhook 加上签名校验",
    "密钥算法：AES-256-GCM",
    "忘记密码：https://sso.example.com/account/reset",
    "口令策略：连续输错 5 次锁定 30 分钟",
    # Placeholders
    "API_KEY=<your-api-key>",
    "password: ********",
    "Authorization: Bearer YOUR_ACCESS_TOKEN",
    '"client_secret": "[REDACTED]"',
    "SMTP_PASSWORD=",
    "token: xxxxxxxxxxxxxxxx",
    "数据库密码：<你的密码>",
    "postgres://<user>:<password>@db.example.com:5432/app",
    "https://open.feishu.cn/open-apis/bot/v2/hook/{hook_id}",
    "secret_key: null",
    # Variable references
    "spring.datasource.password=${DB_PASSWORD}",
    "NPM_TOKEN: ${{ secrets.NPM_TOKEN }}",
    'password: "{{ vault_db_password }}"',
    'curl -u "$CI_USER:$CI_PASSWORD" https://ci.example.com/api/json',
    "export TOKEN=$(cat /run/secrets/deploy_token)",
    "master_password = var.db_master_password",
    "<password>${env.MAVEN_PASSWORD}</password>",
    "set API_KEY=%BUILD_API_KEY%",
    "MasterUserPassword: !Ref DatabasePassword",
    # Settings about secrets
    "password: minLength=12",
    "PASSWORD_MIN_LENGTH=12",
    "access_token_ttl: 3600s",
    "POSTGRES_PASSWORD_FILE=/run/secrets/db_password",
    "private_key_path: /etc/ssl/private/server.key",
    "api_key_header: X-API-Key",
    "token_endpoint: https://auth.example.com/oauth2/token",
    "secretName: ingress-tls-2024",
    "PasswordAuthentication no",
    '{"token_type": "Bearer", "expires_in": 3600}',
    "password_encryption = scram-sha-256",
    "Access-Control-Allow-Credentials: true",
    # Names that only resemble credential labels
    "FIRST_PASS=lint",
    "max_tokens=4096",
    "tokenizer: cl100k_base",
    "cache_key = user-profile-v2",
    "PWD=/home/deploy/app",
    "tests: pass=128 fail=0 skip=3",
    "proxy_pass http://backend.example.com:8080;",
    "pip install scikit-learn jsonwebtoken-helpers==1.2.0",
    # Hashes and ids
    "Fixed in commit 0123456789abcdef0123456789abcdef01234567",
    "sha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
    "X-Request-ID: 123e4567-e89b-12d3-a456-426614174000",
    'ETag: "d41d8cd98f00b204e9800998ecf8427e"',
    "订单号：550e8400-e29b-41d4-a716-446655440000",
    # Ordinary URLs
    "https://docs.example.com/security/api-keys#rotating-a-token",
    "https://tracker.example.com/issues?q=password+reset&sort=updated",
    "git clone ssh://git@git.example.com:2222/platform/secret-store.git",
    "https://app.example.com/boards/123e4567-e89b-12d3-a456-426614174000/view",
    # Ordinary command flags
    "mkdir -p build/reports/2024",
    "docker run -u 1000:1000 -p8080:80 nginx:1.27",
    "mysql -h db.example.com -u root -p orders",
    "docker login registry.example.com -u deploy --password-stdin",
    "ssh -p 2222 -i ~/.ssh/id_ed25519 deploy@bastion.example.com",
    "kubectl get secret db-credentials -n staging -o yaml",
]


def _chars(rng, alphabet, length):
    return "".join(rng.choices(alphabet, k=length))


def _hex(rng, length):
    return _chars(rng, "0123456789abcdef", length)


def _digits(rng, length):
    return str(rng.randrange(10 ** (length - 1), 10**length))


def _uuid(rng):
    return str(uuid.UUID(int=rng.getrandbits(128), version=4))


def _b64(data):
    return base64.b64encode(data).decode()


def _b64url(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def _human(rng):
    word, number, symbol = rng.choice(WORDS).capitalize(), str(rng.randint(10, 2030)), rng.choice("!@#$*")
    return rng.choice((word + number + symbol, word + symbol + number))


def _strong(rng):
    chars = list(_chars(rng, ALNUM, 15) + _chars(rng, "!@#%^&*+?", 3))
    rng.shuffle(chars)
    return rng.choice(string.ascii_letters) + "".join(chars)


def _aws_secret(rng):
    chars = list(_chars(rng, ALNUM + "+", 40))
    for index in rng.sample(range(4, 36), 2):
        chars[index] = "/"
    return "".join(chars)


def _azure_sig(rng):
    return _b64(rng.randbytes(32)).replace("+", "%2B").replace("/", "%2F").replace("=", "%3D")


def _jwt(rng):
    claims = f'{{"sub":"{_digits(rng, 8)}","role":"deploy"}}'
    return ".".join(_b64url(part) for part in (b'{"alg":"HS256","typ":"JWT"}', claims.encode(), rng.randbytes(32)))


def _slack_path(rng):
    upper = string.ascii_uppercase + string.digits
    return f"T0{_chars(rng, upper, 9)}/B0{_chars(rng, upper, 9)}/{_chars(rng, ALNUM, 24)}"


GENERATORS = {
    # Machine-made values
    "hex32": lambda rng: _hex(rng, 32),
    "hex40": lambda rng: _hex(rng, 40),
    "hex64": lambda rng: _hex(rng, 64),
    "uuid": _uuid,
    "alnum16": lambda rng: _chars(rng, ALNUM, 16),
    "alnum32": lambda rng: _chars(rng, ALNUM, 32),
    "lower16": lambda rng: _chars(rng, string.ascii_lowercase, 16),
    "urlsafe40": lambda rng: _chars(rng, URLSAFE, 40),
    "base64_32": lambda rng: _b64(rng.randbytes(32)),
    "base64_64": lambda rng: _b64(rng.randbytes(64)),
    "strong": _strong,
    "aws_secret": _aws_secret,
    "azure_sig": _azure_sig,
    "basic": lambda rng: _b64(("deploy:" + _human(rng)).encode()),
    "jwt": _jwt,
    # Human-chosen values
    "human": _human,
    "word": lambda rng: "".join(rng.sample(WORDS, rng.randint(1, 2))),
    "passphrase": lambda rng: "-".join(rng.sample(WORDS, 4)),
    "digits": lambda rng: _digits(rng, rng.choice((6, 8))),
    # Secret parts of webhook URLs
    "discord_path": lambda rng: _digits(rng, 19) + "/" + _chars(rng, URLSAFE, 68),
    "telegram": lambda rng: _digits(rng, 10) + ":A" + "A" + _chars(rng, URLSAFE, 33),
    "slack_path": _slack_path,
    "teams_path": lambda rng: f"{_uuid(rng)}@{_uuid(rng)}/IncomingWebhook/{_hex(rng, 32)}/{_uuid(rng)}",
    # Vendor keys, with the prefixes split
    "github": lambda rng: "gh" + "p_" + _chars(rng, ALNUM, 36),
    "openai": lambda rng: "s" + "k-pr" + "oj-" + _chars(rng, URLSAFE, 120),
    "anthropic": lambda rng: "s" + "k-a" + "nt-api03-" + _chars(rng, URLSAFE, 93) + "AA",
    "slack_bot": lambda rng: "xo" + "xb-" + f"{_digits(rng, 12)}-{_digits(rng, 13)}-{_chars(rng, ALNUM, 24)}",
    "stripe": lambda rng: "s" + "k_li" + "ve_" + _chars(rng, ALNUM, 24),
    "google": lambda rng: "AI" + "zaSy" + _chars(rng, URLSAFE, 33),
    "gitlab": lambda rng: "gl" + "pat-" + _chars(rng, URLSAFE, 20),
    "huggingface": lambda rng: "h" + "f_" + _chars(rng, string.ascii_letters, 34),
}
