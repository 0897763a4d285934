"""The form fields, input checks, and request and chart helpers that the views of all apps share."""
