"""A form behind Django's own check against forgery. Usage: python django_form.py runserver PORT --noreload"""

from django.conf import settings
from django.core.management import execute_from_command_line
from django.http import HttpResponse
from django.middleware.csrf import get_token
from django.urls import path

settings.configure(
    ALLOWED_HOSTS=["127.0.0.1"],
    CSRF_COOKIE_DOMAIN="127.0.0.1",
    MIDDLEWARE=["django.middleware.csrf.CsrfViewMiddleware"],
    ROOT_URLCONF=__name__,
    SECRET_KEY="only for this test",
)

urlpatterns = [path("", lambda request: HttpResponse(get_token(request)))]

execute_from_command_line()
