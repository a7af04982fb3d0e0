"""One cap on what all of a trial's requests cost, over all the times that it is run."""

from evaluator.errors import CannotJudge
from evaluator.journal import Journal
from evaluator.providers.meter import Meter
from evaluator.providers.usage import Usage
from evaluator.providers.wording import cost


class CapReached(CannotJudge):
    pass


class Budget(Meter):
    """A request counts at its worst from before it is sent, until an answer says what it took."""

    def __init__(self, ledger: Journal) -> None:
        self._ledger = ledger
        self.cap = 0.0
        self.spent: float = sum(usd for _, usd in ledger.items())
        self._next_ticket = len(ledger.items())
        self._in_flight: dict[int, float] = {}

    async def reserve(self, most: Usage, task_id: str) -> int | None:
        usd = most.cost_usd or 0
        if self.spent + usd > self.cap:
            raise CapReached(
                f"The cap of {cost(self.cap)} is reached: the requests so far took "
                f"{cost(self.spent)}, and one more could take {cost(usd)}. Raise it with --cap."
            )
        if self.spent + sum(self._in_flight.values()) + usd > self.cap:
            return None
        ticket, self._next_ticket = self._next_ticket, self._next_ticket + 1
        self._in_flight[ticket] = usd
        self._ledger.put(str(ticket), usd)
        return ticket

    async def settle(self, ticket: int, used: Usage, fault: str) -> None:
        most = self._in_flight.pop(ticket)
        usd = most if used.cost_usd is None else used.cost_usd
        self.spent += usd
        self._ledger.put(str(ticket), usd)
