"""Validated replies from chat models, with a cache, a budget and a record of the cost."""

import json
import logging
import threading
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from copydesk.errors import ContextTooLong, DocumentError, UsageError
from copydesk.models.caller import Caller
from copydesk.models.endpoint import Completion, Endpoint, Message
from copydesk.models.parallel import Item, Result, overlapped
from copydesk.models.replies import Replies, reply_key
from copydesk.models.spending import Budget, Meter, dollars
from copydesk.models.structured import InvalidReply, Reply, Schema, parse_reply, strict_schema
from copydesk.records.verdict import Cost, Stage, Usage
from copydesk.redaction.gate import redacted
from copydesk.settings import ModelSettings, Price

_ECHOED_CHARACTERS = 2000


class Chat:
    """One per run, shared between threads. LiteLLM is imported at the first cache miss."""

    def __init__(
        self, settings: ModelSettings, cache_dir: Path | None, max_cost: float | None = None
    ) -> None:
        self.settings = settings
        self.note: Callable[[str], None] = logging.getLogger("copydesk").info  # tells the user
        self._replies = Replies(cache_dir)
        self._budget = None if max_cost is None else Budget(max_cost)
        self._meter = Meter()
        self._callers: dict[str, Caller] = {}
        self._callers_lock = threading.Lock()
        self._in_flight = threading.Semaphore(settings.concurrency)
        self._interrupted = threading.Event()

    def ask(
        self,
        model: str,
        *,
        system: str,
        user: str,
        reply: type[Reply],
        source_id: str,
        stage: Stage,
        hint: str = "",
        reply_tokens: int = 1024,
        if_too_long: Callable[[], Reply] | None = None,
    ) -> Reply:
        """The model's reply. Raises `DocumentError` or `ContextTooLong`.

        Where the prompt or the reply does not fit, `if_too_long` gets the answer from smaller
        prompts. That answer is cached for this prompt, so that it is not tried a second time.
        A `hint` is shown before the request, and a new one is not worth paying for again.
        """
        system, user = redacted((system, user))
        key = self._key(model, system, user, reply)
        answer = self._recall(key, reply)
        if answer is not None:
            self._meter.add(source_id, stage, Usage(cached_calls=1))
        else:
            asked = f"{hint}\n\n{user}" if hint else user
            messages = [{"role": "system", "content": system}, {"role": "user", "content": asked}]
            try:
                with self._in_flight:
                    answer = self._converse(model, messages, reply, reply_tokens, source_id, stage)
            except ContextTooLong:
                if if_too_long is None:
                    raise
                answer = if_too_long()
        self._replies.put(key, source_id, answer.model_dump_json())
        return answer

    def has_reply(self, model: str, *, system: str, user: str, reply: type[BaseModel]) -> bool:
        system, user = redacted((system, user))
        return self._replies.get(self._key(model, system, user, reply)) is not None

    def map(
        self,
        work: Callable[[Item], Result],
        items: Sequence[Item],
        on_done: Callable[[Item], None] = lambda _: None,
    ) -> list[Result]:
        """`work` on each item, concurrently, with the results in order.

        `on_done` runs in the caller's thread. Ctrl-C returns at once and ends this run's calls.
        """
        try:
            return overlapped(work, items, self.settings.concurrency, on_done)
        except KeyboardInterrupt:
            self._interrupted.set()
            raise

    def cost(self) -> Cost:
        return self._meter.cost()

    def cost_of(self, source_id: str) -> Cost:
        return self._meter.cost(source_id)

    def price(self, model: str) -> Price | None:
        if model in self.settings.prices:
            return self.settings.prices[model]
        try:
            return self._caller(model).endpoint.price
        except DocumentError:  # no such provider, which the first call reports
            return None

    def estimate(self, model: str, planned: Usage) -> Usage:
        """The planned calls with the thinking that the model will add to them, and their price."""
        if not planned.calls:
            return planned
        try:
            thinking = self._caller(model).endpoint.thinking.guess
        except DocumentError:  # no such provider, which the first call reports
            thinking = 0
        output_tokens = planned.output_tokens + planned.calls * thinking
        price = self.price(model)
        usd = dollars(price, planned.input_tokens, output_tokens) if price else None
        return planned.model_copy(update={"output_tokens": output_tokens, "usd": usd})

    def require_prices(self, models: Iterable[str]) -> None:
        """Raises `UsageError` unless each model's price is known, as a budget needs it to be."""
        unpriced = [model for model in dict.fromkeys(models) if self.price(model) is None]
        if unpriced:
            tables = "\n\n".join(
                f"[models.prices.{json.dumps(model)}]\ninput = 0.50\noutput = 1.50"
                for model in unpriced
            )
            raise UsageError(
                f"--max-cost needs the price of {' and '.join(unpriced)}. Add it to copydesk.toml, "
                f"in US dollars per million tokens (0 for a model that you host):\n\n{tables}"
            )

    def _tell(self, message: str) -> None:
        self.note(message)  # which may have been set after the caller was made

    def _key(self, model: str, system: str, user: str, reply: type[BaseModel]) -> bytes:
        effort = self.settings.reasoning_effort
        asked = f"{model} {effort}" if effort else model
        return reply_key(asked, system, user, strict_schema(reply))

    def _recall(self, key: bytes, reply: type[Reply]) -> Reply | None:
        stored = self._replies.get(key)
        if stored is None:
            return None
        try:
            return reply.model_validate_json(stored)
        except ValidationError:  # damaged on disk, so ask again
            self._replies.drop(key)
            return None

    def _caller(self, model: str) -> Caller:
        with self._callers_lock:
            if model not in self._callers:
                endpoint = Endpoint(model, self.settings)
                self._callers[model] = Caller(
                    endpoint, self.settings, self._budget, self._interrupted, self._tell
                )
            return self._callers[model]

    def _converse(
        self,
        model: str,
        messages: list[Message],
        reply: type[Reply],
        reply_tokens: int,
        source_id: str,
        stage: Stage,
    ) -> Reply:
        """Ask, and once more if the reply is invalid."""
        caller, schema = self._caller(model), strict_schema(reply)
        if self._budget:
            self.require_prices([model])
        repaired = False
        while True:
            thinking_tokens = caller.endpoint.thinking.room
            completion = caller.call(messages, schema, reply_tokens)
            self._meter.add(source_id, stage, _usage(completion, caller.endpoint.price))
            try:
                return parse_reply(completion.text, reply)
            except InvalidReply as problem:
                if completion.refusal:
                    raise caller.refusal(completion.refusal) from None
                if completion.cut_short:
                    self._make_room(caller.endpoint, completion, reply_tokens, thinking_tokens)
                elif repaired:
                    message = f"{model} gave an invalid reply twice ({problem})"
                    raise DocumentError("model_failed", message) from None
                else:
                    messages, repaired = messages + _repair(completion, problem, schema), True

    def _make_room(
        self, endpoint: Endpoint, cut: Completion, reply_tokens: int, thinking_tokens: int
    ) -> None:
        """Prepare to ask again after a reply was cut short, or raise if that cannot help."""
        if cut.rationed and self._budget:
            raise self._budget.exhausted()
        at_models_limit = cut.limit < reply_tokens + thinking_tokens
        if at_models_limit or not (cut.thought and endpoint.allow_more_thinking(thinking_tokens)):
            remedy = "Use a model with a larger context window, or a more capable one"
            if cut.thought:
                remedy = "It was thinking: lower reasoning_effort under [models] in copydesk.toml"
            raise ContextTooLong(
                "model_failed",
                f"the reply of {endpoint.model} was cut off after {cut.output_tokens} tokens. "
                f"{remedy}",
            )


def _usage(completion: Completion, price: Price | None) -> Usage:
    given, made = completion.input_tokens, completion.output_tokens
    usd = dollars(price, given, made) if price else None
    return Usage(calls=1, input_tokens=given, output_tokens=made, usd=usd)


def _repair(invalid: Completion, problem: InvalidReply, schema: Schema) -> list[Message]:
    # The schema is spelt out because some servers accept `response_format` and ignore it.
    request = (
        f"That reply is invalid: {problem}. Reply again with one JSON object and nothing else. "
        f"It must match this JSON Schema:\n{json.dumps(schema, ensure_ascii=False)}"
    )
    return [
        {"role": "assistant", "content": invalid.text[-_ECHOED_CHARACTERS:].strip() or "(nothing)"},
        {"role": "user", "content": request},
    ]
