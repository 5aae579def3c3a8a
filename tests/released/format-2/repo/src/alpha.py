def alpha_one():
    return 1


class AlphaThing:
    pass
