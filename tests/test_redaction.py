import time

import pytest

from wikimem.agent.redaction import REMOVED, redact

FILLER = "a1B2" * 10  # keys are put together here, so that no scanner takes this file for a leak
KEY_BODY = ("Ab1x" * 16 + "\n") * 2 + "Zq9="


def marked(text):
    """In these cases the secret stands between « and »."""
    before, _, rest = text.partition("«")
    secret, _, after = rest.partition("»")
    return before + secret + after, before + REMOVED + after


@pytest.mark.parametrize(
    "case",
    [
        "the password is «hunter2»",
        "password: «swordfish»",
        "the password\xa0is\xa0«hunter2»",
        "Password:\n«swordfish»",
        "**Password:** «swordfish»",
        "the wifi password is «sunflower», same on both floors",
        "The password is «Otter-99-Blue». Laptops are replaced every June.",
        "the password for the guest wifi is «welcome2026»",
        "the pw for the staging box is «Tr0ut-River-88», enjoy",
        "the password is «correct-horse-battery-staple»",
        "the password is «BlueHeron» if you need it",
        'the passphrase is "«correct horse battery staple»"',
        "I changed the admin password to «winter2026»",
        "the password was reset to «tulip99» this morning",
        "password is now `«p@ssword»`",
        "the password is «P@ssw0rd!»",
        "the password is «1234abcd»",
        "the password is «2026summer»",
        "the password is «$ecret.99x»",
        "the password is «blue_fox_22»",
        "pw «qwer1234»",
        "user admin pass «Summer2026!»",
        "Password for the shared laptop: «marigold»",
        "wifi password is «butterfly» if anyone needs it",
        "«kestrel77» is the new password",
        "login: admin / «kestrel77»",
        "id/pw: admin / «kestrel77»",
        "the door code is «4821#»",
        "the PIN is «0042».",
        "DB_PASSWORD=«abc123xyz»",
        "export PGPASSWORD=«swordfish»",
        '{"user": "app", "password": "«open sesame»", "port": 5432}',
        '{"password":"«s3cr3t»","port":5432}',
        "Server=db;Password=«s3cr3t!»;Database=app",
        "client_secret: «9f8e7d6c5b4a»",
        "aws_secret_access_key = «wJalrXUtnFEMI/K7MDENG/bPxRfiCYzzzzzzzzzz»",
        "the API key is «0123456789abcdef0123456789abcdef»",
        "use this key for the sandbox: «0123456789abcdef0123456789abcdef»",
        "my token is «d41d8cd9-8f00-b204-e980-0998ecf8427e»",
        "비밀번호는 «qwer1234!»입니다",
        "비밀번호는 «sunflower»예요",
        "비번 «Zx9!kQ27p» 로 들어가세요",
        "와이파이 비번 «guest2026» 이에요",
        "현관 비밀번호 «4821*» 입니다",
        "도어락 비번은 «0917»이에요",
        "비밀번호를 «winter2026»으로 바꿨어요",
        "비번 바꿨어요 «winter2026»",
        "패스워드 : «abcd1234»",
        "비밀번호는 '«사과나무»'입니다",
        "비밀번호: «사과나무12»",
        "아이디/비번: admin / «kestrel77»",
        "API 키는 «k9x2m4p7q1w8» 입니다",
        "postgres://app:«s3cr3t»@db.example.com/x",
        "redis://:«p@ss/word»@cache.example.com:6379",
        "https://example.com/export?format=csv&token=«k9x2m4p7q1w8»&page=2",
        "https://hooks.slack.com/services/«T000/B000/" + FILLER + "»",
        "Authorization: Basic «dXNlcjpwYXNzd29yZA==»",
        "send Bearer «" + FILLER + "»",
        "curl -u deploy:«s3cr3t» https://example.com",
        "mysql -h db -u root -p«s3cr3t» app",
        *(
            f"use «{prefix}{FILLER}» for now"
            for prefix in (
                "ghp_",
                "sk-",
                "sk-ant-api03-",
                "sk_live_",
                "test_sk_",
                "xoxb-",
                "glpat-",
                "hf_",
                "npm_",
                "AIza",
            )
        ),
        "키는«AKIA" + "A1B2" * 4 + "»예요",
        f"«eyJ{FILLER}.eyJ{FILLER}.{FILLER}»",
        f"here:\n«-----BEGIN OPENSSH PRIVATE KEY-----\n{KEY_BODY}\n-----END OPENSSH PRIVATE KEY-----»\nthanks",
        f"«-----BEGIN PGP PRIVATE KEY BLOCK-----\n\n{KEY_BODY}\n-----END PGP PRIVATE KEY BLOCK-----»",
        f"«-----BEGIN PRIVATE KEY-----\n{KEY_BODY}»\nThe rest was cut off.",
        "주민번호 «900101-1234567»",
        "김하나(«900101 – 2234567»)님",
        "주민등록번호는 «9001011234567»입니다",
        "김하나 «9001011234568»",
    ],
)
def test_secrets_are_removed(case):
    text, cleaned = marked(case)
    assert redact(text) == (cleaned, 1)
    assert redact(cleaned) == (cleaned, 0)


def test_a_secret_is_removed_wherever_the_message_repeats_it():
    assert redact("The password is tulip99. Yes, tulip99.") == (f"The password is {REMOVED}. Yes, {REMOVED}.", 2)


@pytest.mark.parametrize(
    ("after", "case"),
    [
        ("what's the wifi password?", "«guest2026»"),
        ("현관 비번 뭐예요?", "«4821*» 이요"),
        ("does anyone have the staging token?", "here you go «Zx9kQ27pLm»"),
        ("Passwords", "Printer: «tulip99»"),
    ],
)
def test_a_secret_sent_alone_is_known_by_what_it_follows(after, case):
    text, cleaned = marked(case)
    assert (redact(text, after), redact(text)) == ((cleaned, 1), (text, 0))


@pytest.mark.parametrize("answer", ["90 days", "in 1Password", "12자 이상", "since 2024", "ask Mina", "3600 seconds"])
def test_an_ordinary_answer_about_passwords_stays(answer):
    assert redact(answer, "what is the password policy?") == (answer, 0)


@pytest.mark.parametrize(
    "text",
    [
        "The password is rotated every 90 days.",
        "The password is case-sensitive.",
        "The password is required.",
        "The password is in the vault.",
        "The password is different on staging.",
        "Passwords are hashed with Argon2id.",
        "Password hashing is PBKDF2-SHA256 with 600000 rounds.",
        "Passwords live in 1Password.",
        "Our password manager is Bitwarden.",
        "Password: see the vault",
        "Password policy: 12 characters, changed every 180 days.",
        "Password resets go through Okta, ticket SEC-1204.",
        "The password is 12+ characters.",
        'The password is in the "Shared Ops" vault.',
        "Use [a password manager](tools/managers.md#2026).",
        "The form is at https://forms.example.com/Bg5pW3vWyt37S6",
        "password=$DB_PASSWORD",
        "password: ********",
        "password: <your password>",
        "password = os.environ['DB_PASSWORD']",
        "postgres://app:${DB_PASSWORD}@db.example.com/x",
        "Run it with the --password flag and it will ask.",
        "The token is valid for 3600 seconds.",
        "The token limit is 128000, and max_tokens=4096.",
        "The token is a JWT signed with RS256.",
        "Tokens: 8192",
        "The token cost is $0.15/1M, so pin: sdk@2.1.0",
        "Passwords: minimum 12 characters",
        "Use Bearer authentication for the admin API.",
        "The login page is https://example.com/Login2026",
        "Login uses OAuth2.0 and SAML.",
        "The API key is in OPENAI_API_KEY.",
        "The API key is per-customer.",
        "The secret is stored at prod/payments/db-2.",
        "The secret is patience.",
        "The partition key is tenant_id, and the sort key is createdAt.",
        "The key result for Q3-2026 is 40% fewer tickets.",
        "Key customers include Web3Labs and B2Bconnect.",
        "We pin Python3.11-Slim in the image.",
        "The spin is 1200rpm and the bypass is closed.",
        "The sk-learn-compatible-estimator-wrapper is deprecated.",
        "A key file opens with -----BEGIN and must never be pasted here.",
        "The registry is at https://registry.example.com:5000/team/app@sha256",
        "비밀번호는 12자 이상이어야 합니다",
        "비밀번호는 90일마다 바꿔야 합니다",
        "비밀번호는 1Password에 있어요",
        "비밀번호는 Confluence에서 확인하세요",
        "비밀번호는 bcrypt로 해시합니다",
        "비밀번호는 2026년부터 분기마다 바꿉니다",
        "비밀번호 변경은 help2026 채널에 문의하세요",
        "비밀번호: 담당자에게 문의",
        "여기 비번 올리시면 안돼요",
        "암호화는 AES-256-GCM을 씁니다",
        "토큰은 3600초 뒤에 만료됩니다",
        "토큰은 Redis에 저장합니다",
        "API 키는 Vault에서 받으세요",
        "주민번호는 수집하지 않습니다",
        "사업자번호는 123-45-67890, 전화는 010-1234-5678입니다",
        "주문번호 20260301-1234567, 바코드 8801011234560",
    ],
)
def test_talk_about_secrets_is_left_alone(text):
    assert redact(text) == (text, 0)


@pytest.mark.parametrize(
    "unit",
    ["password ", "password=", "pw: a{n}b1 ", "-eyJ", "a://b:", "-----BEGIN PRIVATE KEY-----", "1", "curl ", "토큰"],
)
def test_a_long_paste_takes_seconds_at_most(unit):
    text = "".join(unit.format(n=n) for n in range(200_000 // len(unit)))
    start = time.process_time()
    redact(text)
    assert time.process_time() - start < 5
