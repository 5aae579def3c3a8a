from alpha import AlphaThing


def beta_two():
    return AlphaThing()  # Café
