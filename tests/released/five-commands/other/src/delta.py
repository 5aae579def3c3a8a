def delta_four():
    pass
