"""Those of django-allauth's views that this site uses, under the names that allauth looks for."""

from allauth.account import views as allauth
from django.conf import settings
from django.contrib.auth.views import LogoutView
from django.urls import include, path

from leaderboard.accounts.views import about_passwords, change_address, login_link, sets_a_password
from leaderboard.forms.once import safe_to_repeat

urlpatterns = [
    path("signup/", sets_a_password(allauth.signup), name="account_signup"),
    path("login/", safe_to_repeat(allauth.LoginView.as_view()), name="account_login"),
    path("logout/", LogoutView.as_view(), name="account_logout"),
    path("inactive/", allauth.account_inactive, name="account_inactive"),
    path("link/<int:user_id>/<slug:token>/", login_link, name="login-link"),
    path("again/", about_passwords(allauth.reauthenticate), name="account_reauthenticate"),
    path("password/", sets_a_password(allauth.password_change), name="account_change_password"),
    path("password/set/", sets_a_password(allauth.password_set), name="account_set_password"),
    path("reset/", about_passwords(allauth.password_reset), name="account_reset_password"),
    path("reset/sent/", allauth.password_reset_done, name="account_reset_password_done"),
    path(
        "reset/<slug:uidb36>/<slug:key>/",
        sets_a_password(allauth.password_reset_from_key),
        name="account_reset_password_from_key",
    ),
    path("email/", about_passwords(change_address), name="account_email"),
    path("email/<str:key>/", allauth.confirm_email, name="account_confirm_email"),
]
if settings.SOCIALACCOUNT_PROVIDERS:
    urlpatterns.append(path("providers/", include("allauth.socialaccount.urls")))
for provider in settings.SOCIALACCOUNT_PROVIDERS:
    urlpatterns.append(path("", include(f"allauth.socialaccount.providers.{provider}.urls")))
