"""Who may log in, and how: django-allauth's settings, from the operator's variables."""

from typing import Any

from django.core.exceptions import ImproperlyConfigured

from leaderboard.configuration import address, variables

PREFIX = "LEADERBOARD_SSO_"
# By their names in the variables: allauth's name for each, and what is asked of it.
_PROVIDERS = {
    "GITHUB": ("github", ["user:email"]),
    "GOOGLE": ("google", ["openid", "profile", "email"]),
    "OIDC": ("openid_connect", ["openid", "profile", "email"]),
}
_ISSUER = f"{PREFIX}OIDC_URL"


def providers() -> dict[str, dict[str, Any]]:
    """Return the providers of single sign-on that are turned on, as allauth wants them."""
    found: dict[str, dict[str, Any]] = {}
    for name, (provider, scope) in _PROVIDERS.items():
        if client_id := variables.text(f"{PREFIX}{name}_ID"):
            app = {"client_id": client_id, "secret": variables.text(f"{PREFIX}{name}_SECRET")}
            found[provider] = {"APPS": [app], "SCOPE": scope, "OAUTH_PKCE_ENABLED": True}
    if "openid_connect" in found:
        found["openid_connect"]["APPS"][0] |= {
            "provider_id": "company",
            "name": variables.text(f"{PREFIX}OIDC_NAME") or "single sign-on",
            "settings": {"server_url": variables.text(_ISSUER), "oauth_pkce_enabled": True},
        }
    return found


def issuer_origin() -> str:
    remedy = "It must be the issuer's address, such as https://login.example.org/realms/staff."
    url = address.parse_url(_ISSUER, ("https", "http"), remedy)
    return f"{url.scheme}://{url.netloc}" if url else ""


def domains() -> list[str]:
    named = variables.text(f"{PREFIX}DOMAINS").lower().replace(",", " ").split()
    return [domain.removeprefix("@") for domain in named]


def check() -> None:
    """Raise ImproperlyConfigured. Only the web server calls it, since no other has the secrets."""
    for name in _PROVIDERS:
        needed = [f"{PREFIX}{name}_ID", f"{PREFIX}{name}_SECRET"]
        needed += [_ISSUER] if name == "OIDC" else []
        missing = [variable for variable in needed if not variables.text(variable)]
        if missing and missing != needed:
            raise ImproperlyConfigured(f"Single sign-on needs {missing[0]} too.")
    if not providers() and (domains() or not variables.flag("LEADERBOARD_PASSWORD_LOGIN")):
        raise ImproperlyConfigured(
            f"Closing password log-in, or naming domains, needs a provider. Set {PREFIX}GITHUB_ID, "
            f"{PREFIX}GOOGLE_ID or {PREFIX}OIDC_ID."
        )


def account_settings(*, sends_email: bool, serves_strangers: bool) -> dict[str, Any]:
    email = ["email"] if sends_email else []
    return {
        "ACCOUNT_ADAPTER": "leaderboard.accounts.adapters.Accounts",
        "ACCOUNT_FORMS": {
            "login": "leaderboard.accounts.forms.LoginForm",
            "signup": "leaderboard.accounts.forms.SignUpForm",
            "reset_password": "leaderboard.accounts.forms.ResetForm",
        },
        "ACCOUNT_SIGNUP_FIELDS": ["username*", *email, "password1*", "password2*"],
        "ACCOUNT_SIGNUP_REDIRECT_URL": "upload",
        "ACCOUNT_SESSION_REMEMBER": True,
        "ACCOUNT_LOGIN_ON_PASSWORD_RESET": True,
        # An address only resets a password. It names nobody, and joins no two accounts.
        "ACCOUNT_UNIQUE_EMAIL": False,
        "ACCOUNT_EMAIL_VERIFICATION": "none",
        "ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS": False,
        "ACCOUNT_EMAIL_SUBJECT_PREFIX": "",
        "ACCOUNT_CHANGE_EMAIL": True,
        "ACCOUNT_REAUTHENTICATION_REQUIRED": True,
        "ACCOUNT_REAUTHENTICATION_METHODS": ["password"],
        "ACCOUNT_RATE_LIMITS": {
            "login": None,
            "login_failed": "50/15m/ip,5/15m/key",
            "signup": "30/h/ip" if serves_strangers else None,
            "reset_password": "10/h/ip,3/h/key",
            "change_password": "10/h/user",
            "reauthenticate": "10/h/user",
            "manage_email": "10/h/user",
        },
        "SOCIALACCOUNT_ADAPTER": "leaderboard.accounts.adapters.SingleSignOn",
        "SOCIALACCOUNT_QUERY_EMAIL": True,
    }
