from django.contrib.auth.views import LogoutView
from django.urls import path

from leaderboard.accounts import views

urlpatterns = [
    path("signup/", views.sign_up, name="sign-up"),
    path("login/", views.LogIn.as_view(), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("reset/", views.reset, name="reset"),
    path("link/<int:user_id>/<slug:token>/", views.login_link, name="login-link"),
    path("password/", views.password, name="password"),
]
