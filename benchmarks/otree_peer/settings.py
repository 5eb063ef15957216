import secrets

SESSION_CONFIGS = [
    {"name": "sampling", "app_sequence": ["sampling"], "num_demo_participants": 1, "alone": False},
    {"name": "sampling_alone", "app_sequence": ["sampling"], "num_demo_participants": 1, "alone": True},
]
SESSION_CONFIG_DEFAULTS = {"real_world_currency_per_point": 1.0, "participation_fee": 0.0}
LANGUAGE_CODE = "en"
REAL_WORLD_CURRENCY_CODE = "GBP"
USE_POINTS = True
ADMIN_USERNAME = "admin"
ADMIN_PASSWORD = secrets.token_hex()
SECRET_KEY = secrets.token_hex()
