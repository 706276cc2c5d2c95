#!/usr/bin/env python3
"""On random books, `std.auction` gives the prices, trades and balances of a reference that tries every price."""
from dataclasses import dataclass

from books import GOODS, TURNS, Account, Book, Market, Order, random_market
from fairness import grouped, ration_ints
from harness import HERE, Bench, execute, require, require_same, run_seeds

MODEL = HERE / "auction.oik"
TICKS = 4
BUILD_EVERY = 4
WATCHED = ("Order[*].size", "Book[*].demand", "Book[*].supply", "Book[*].volume", "Book[*].price", "Order[*].filled",
           *(f"Account[*].goods.{good}" for good in GOODS), "Account[*].coins")


@dataclass
class Offer:
    """An order in one tick."""

    owner: Account
    book: Book
    buys: bool
    limit: int
    quantity: int
    size: int = 0
    filled: int = 0

    def gain(self, price: int) -> int:
        return self.limit - price if self.buys else price - self.limit


def offer_of(order: Order, tick: int) -> Offer:
    terms = order.turns[tick % len(TURNS)]
    return Offer(order.owner, order.book, terms.buys, terms.limit, terms.quantity)


def fit_to_means(account: Account, offers: list[Offer]) -> None:
    cash, stock = account.cash, list(account.stock)
    for offer in sorted(offers, key=lambda offer: -offer.gain(0)):
        if not offer.buys:
            offer.size = min(offer.quantity, stock[offer.book.good])
            stock[offer.book.good] -= offer.size
        elif offer.limit <= account.cash:
            set_aside = min(offer.limit * offer.quantity, cash)
            offer.size = set_aside // offer.limit if offer.limit else offer.quantity
            cash -= set_aside


def prices_to_try(book: Book, offers: list[Offer]) -> set[int]:
    """All of them where they are few. Otherwise both ends of every stretch over which nobody changes their mind."""
    marks = {book.last_price, *(offer.limit for offer in offers)}
    if max(marks) <= 200:
        return set(range(max(marks) + 3))
    return {max(mark + step, 0) for mark in marks for step in (-1, 0, 1)}


def clear(book: Book, offers: list[Offer]) -> int:
    """Sets the book's price and fills its orders. Gives the volume."""
    sides = [offer for offer in offers if offer.buys], [offer for offer in offers if not offer.buys]

    def willing(price: int, least_gain: int) -> list[int]:
        return [sum(offer.size for offer in side if offer.gain(price) >= least_gain) for side in sides]

    volumes = {price: min(willing(price, 0)) for price in prices_to_try(book, offers)}
    volume = max(volumes.values())
    if volume > 0:
        fair = [price for price in volumes if volumes[price] == volume and max(willing(price, 1)) <= volume]
        book.last_price = min(fair, key=lambda price: abs(price - book.last_price))
    for side in sides:
        parts = ration_ints(volume, [offer.size for offer in side], [offer.gain(0) for offer in side])
        for offer, part in zip(side, parts):
            offer.filled = part
    return volume


def holdings(accounts: list[Account]) -> list[list[int]]:
    return [*([each.stock[good] for each in accounts] for good in range(len(GOODS))), [each.cash for each in accounts]]


def settle(accounts: list[Account], offers: list[Offer]) -> None:
    """Also holds the reference, and so whatever agrees with it, to the auction's promises."""
    before = [sum(column) for column in holdings(accounts)]
    for offer in offers:
        require(0 <= offer.filled <= offer.quantity, "an order trades more than its quantity")
        require(offer.filled == 0 or offer.gain(offer.book.last_price) >= 0, "an order trades outside its limit")
    for offer in offers:
        if offer.buys:
            offer.owner.cash -= offer.filled * offer.book.last_price
        else:
            offer.owner.stock[offer.book.good] -= offer.filled
    require(all(min(column) >= 0 for column in holdings(accounts)), "an account trades beyond its means")
    for offer in offers:
        if offer.buys:
            offer.owner.stock[offer.book.good] += offer.filled
        else:
            offer.owner.cash += offer.filled * offer.book.last_price
    require([sum(column) for column in holdings(accounts)] == before, "coins or goods do not balance")


def run_tick(market: Market, tick: int) -> list[int]:
    """Gives the cells of `WATCHED`."""
    opening = holdings(market.accounts)
    for account in market.accounts:
        account.cash = max(account.cash - account.rent, 0)
        account.stock = [max(held - eaten, 0) for held, eaten in zip(account.stock, account.meal)]
    offers = [offer_of(order, tick) for order in market.orders]
    for account, own in grouped(offers, lambda offer: offer.owner).items():
        fit_to_means(account, own)
    by_book = grouped(offers, lambda offer: offer.book)
    volumes = [clear(book, by_book.get(book, [])) for book in market.books]
    settle(market.accounts, offers)
    for account in market.accounts:
        account.cash += account.wage
        account.stock = [held + reaped for held, reaped in zip(account.stock, account.harvest)]

    depths = [[sum(offer.size for offer in by_book.get(book, []) if offer.buys == buys) for book in market.books]
              for buys in (True, False)]
    columns = [[offer.size for offer in offers], *depths, volumes, [book.last_price for book in market.books],
               [offer.filled for offer in offers], *opening]
    return [cell for column in columns for cell in column]


def check(bench: Bench, seed: int) -> None:
    market = random_market(seed)
    flags = [*bench.data(seed, market.tables()), f"--ticks={TICKS}", *(f"--watch={path}" for path in WATCHED)]
    wanted = [[tick, *run_tick(market, tick)] for tick in range(TICKS)]
    ways = {"--reference": [*bench.jit(MODEL), "--reference"]}
    ways |= {f"{threads} threads": [*bench.jit(MODEL), f"--threads={threads}"] for threads in (1, 2, 7)}
    if seed % BUILD_EVERY == 0:
        ways["built"] = bench.built(MODEL)
    for way, program in ways.items():
        header, *rows = (line.split(",") for line in execute(*program, *flags).stdout.splitlines())
        require(len(rows) == TICKS, f"{way}: {len(rows)} ticks are reported")
        for tick, row in enumerate(rows):
            require_same(f"{way}: tick {tick}", [f"{name} = {cell}" for name, cell in zip(header, row)],
                         [f"{name} = {cell}" for name, cell in zip(header, wanted[tick], strict=True)])


if __name__ == "__main__":
    run_seeds(__doc__, range(4), check)
