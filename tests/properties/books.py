"""Random accounts, books and orders for auction.oik."""
from dataclasses import dataclass, field
from random import Random

GOODS = ("grain", "coal", "iron")
TURNS = ("first", "second", "third")
BILLION = 10**9


@dataclass(eq=False)
class Account:
    cash: int
    stock: list[int]
    wage: int
    rent: int
    harvest: list[int]
    meal: list[int]


@dataclass(eq=False)
class Book:
    good: int
    last_price: int


@dataclass(frozen=True)
class Terms:
    buys: bool
    quantity: int
    limit: int


@dataclass(eq=False)
class Order:
    owner: Account
    book: Book
    turns: list[Terms]


@dataclass
class Market:
    accounts: list[Account] = field(default_factory=list)
    books: list[Book] = field(default_factory=list)
    orders: list[Order] = field(default_factory=list)

    def add_town(self, draw: Random, accounts: int, books: int, orders: int) -> None:
        """A town trades only with itself, and all its coins together fit an int."""
        dearest, largest = draw.choice((1, 3, 12, 60, BILLION)), draw.choice((1, 4, 30, 1000, BILLION))
        plenty = draw.choice((1, 1, 4, 100)) * (1 + orders // accounts)
        bidding = draw.choice((0, 1, 0.1, 0.9, 0.5, 0.5, 0.5, 0.5))

        def up_to(most: int) -> int:
            return draw.choice((0, most, most - 1)) if draw.random() < 0.2 else draw.randint(0, most)

        def goods(most: int) -> list[int]:
            return [up_to(most) for _ in GOODS]

        def terms() -> Terms:
            limit = draw.choice(favourites) if draw.random() < 0.4 else up_to(dearest)
            return Terms(draw.random() < bidding, up_to(largest), limit)

        favourites = [up_to(dearest) for _ in range(2)]
        richest = min(dearest * largest * plenty // 3 + 1, 2**62 // accounts)
        owners = [Account(up_to(richest), goods(largest * plenty // 3 + 1), up_to(dearest), up_to(dearest),
                          goods(largest), goods(2)) for _ in range(accounts)]
        places = [Book(draw.randrange(len(GOODS)), up_to(min(2 * dearest, BILLION))) for _ in range(books)]
        self.accounts += owners
        self.books += places
        for _ in range(orders):
            turns = [terms() for _ in TURNS] if draw.random() < 0.7 else [terms()] * len(TURNS)
            self.orders.append(Order(draw.choice(owners), draw.choice(places), turns))

    def tables(self) -> dict[str, list[dict[str, object]]]:
        def by_good(name: str, amounts: list[int]) -> dict[str, object]:
            return {f"{name}.{good}": amount for good, amount in zip(GOODS, amounts)}

        def cells(order: Order) -> dict[str, object]:
            row: dict[str, object] = {"owner": ids[order.owner], "book": ids[order.book]}
            for turn, terms in zip(TURNS, order.turns):
                row |= {f"sides.{turn}": "buy" if terms.buys else "sell", f"quantities.{turn}": terms.quantity,
                        f"limits.{turn}": terms.limit}
            return row

        ids: dict[object, int] = {account: place for place, account in enumerate(self.accounts)}
        ids |= {book: place for place, book in enumerate(self.books)}
        return {
            "Account": [{"cash": each.cash, "wage": each.wage, "rent": each.rent, **by_good("stock", each.stock),
                         **by_good("harvest", each.harvest), **by_good("meal", each.meal)} for each in self.accounts],
            "Book": [{"good": GOODS[book.good], "last_price": book.last_price} for book in self.books],
            "Order": [cells(order) for order in self.orders],
        }


def random_market(seed: int) -> Market:
    """Orders lie town by town, book by book, account by account, or anyhow, as the seed goes round.

    The last of these has orders enough for threads to share the rationing.
    """
    draw, market = Random(seed), Market()
    for _ in range(600 if seed % 4 == 3 else 100):
        market.add_town(draw, draw.randint(1, 8), draw.randint(1, 4), draw.choice((0, 1, 2, 3, 6, 12, 25, 60)))
    market.add_town(draw, 100, 2, 500)
    if seed % 4 == 1:
        market.orders.sort(key=lambda order: market.books.index(order.book))
    elif seed % 4 == 2:
        market.orders.sort(key=lambda order: market.accounts.index(order.owner))
    elif seed % 4 == 3:
        draw.shuffle(market.orders)
    return market
