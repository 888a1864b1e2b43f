"""The kernel's end of its services: who is connected, and what each is sent."""
