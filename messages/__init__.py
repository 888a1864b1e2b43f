"""What all processes must agree on: messages, their encoding, endpoints and portable maths."""
