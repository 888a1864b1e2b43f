"""What all processes must agree on: messages, their encoding, endpoints and portable maths.

It holds no game's state and imports nothing else of ours. Any package may use any module here.
"""
