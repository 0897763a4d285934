from django.db import models

from core.models.users import User


class Submission(models.Model):
    """The form that a user sent last, and where it led. See `core.web.repeated_forms`."""

    owner = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    digest = models.CharField(max_length=64, help_text="A keyed hash of the form's address and values.")
    sent_at = models.DateTimeField()
    location = models.TextField(blank=True, help_text="Empty while the form is being handled.")
    messages = models.TextField(blank=True, help_text="The cookie with the messages that it caused.")

    def __str__(self) -> str:
        return self.digest
