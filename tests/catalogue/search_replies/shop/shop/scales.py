class Scales:
    def weigh(self):
        return 1


def tare():
    return 0
