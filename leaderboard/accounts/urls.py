from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from leaderboard.accounts import views

urlpatterns = [
    path("signup/", views.sign_up, name="sign-up"),
    path("login/", LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("link/<int:user_id>/<slug:token>/", views.login_link, name="login-link"),
    path("password/", views.password, name="password"),
]
