from shop.scales import tare


class Parcel:
    def weigh(self):
        return 2

    def postage(self):
        # Call tare() first.
        return self.weigh() - tare()
