TABLE = {"tea": 3, "jam": 4}


def unit_price(item):
    return TABLE[item]  # Checked by shop/till.py


def cheapest():
    return min(TABLE, key=TABLE.get)
