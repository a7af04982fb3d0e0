"""A page's forms, as a browser would send them."""

from dataclasses import dataclass
from urllib.parse import urljoin

from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile


@dataclass
class OpenForm:
    """A form in a tab that stays open. It may be sent at any time, and any number of times."""

    client: object
    action: str
    fields: dict
    # The names of the templates that drew its page.
    templates: set

    def send(self, **typed):
        """Bytes are sent as a file. Returns the page on which the browser ends."""
        fields = {
            name: SimpleUploadedFile("step-1.jsonl", value) if isinstance(value, bytes) else value
            for name, value in (self.fields | typed).items()
        }
        return self.client.post(self.action, fields, follow=True)


def open_form(client, address, button):
    """The form that the button with this text, or this start of a text, would send."""
    response = client.get(address, follow=True)
    page = BeautifulSoup(response.text, "html.parser")
    buttons = page.select("button, input[type=submit]")
    pressed = next((each for each in buttons if _label(each).startswith(button)), None)
    assert pressed, f"{address} has no button “{button}”: {list(map(_label, buttons))}"
    form = page.find(id=pressed["form"]) if pressed.get("form") else pressed.find_parent("form")
    fields = dict(values_of(form))
    if pressed.get("name"):
        fields[pressed["name"]] = pressed.get("value", "")
    shown_at = response.redirect_chain[-1][0] if response.redirect_chain else address
    action = urljoin(shown_at, pressed.get("formaction") or form.get("action", ""))
    return OpenForm(client, action, fields, {each.name for each in response.templates})


def notices(response, *kinds):
    """The text of a page's notices and errors, or of those with any of these classes."""
    found = BeautifulSoup(response.text, "html.parser").select(
        ".notice, .errorlist, .messagelist li"
    )
    return [
        " ".join(each.text.split())
        for each in found
        if not kinds or set(kinds) & set(each["class"])
    ]


def _label(button):
    return " ".join(button.text.split()) or button.get("value", "")


def values_of(form):
    for field in form.select("input[name], textarea[name], select[name]"):
        kind = field.get("type", field.name)
        if kind == "textarea":
            yield field["name"], field.text.removeprefix("\n")
        elif kind == "select":
            yield field["name"], [each["value"] for each in field.select("option[selected]")]
        elif kind in ("radio", "checkbox"):
            if field.has_attr("checked"):
                yield field["name"], field.get("value", "on")
        elif kind not in ("file", "submit"):
            yield field["name"], field.get("value", "")
