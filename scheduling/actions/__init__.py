"""This package holds the bulk actions on schedules, such as suspending, resetting and moving due dates."""
