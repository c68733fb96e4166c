"""A scriptable chat model on loopback that speaks as OpenAI, Anthropic, Gemini and Ollama do.

with chat_server(monkeypatch) as model:
    model.score = 0.55
    model.failures = [RATE_LIMITED]
"""

import json
import re
import threading
import time
from contextlib import contextmanager

from support.loopback import Response, serve

LIGHT, STRONG = "openai/gpt-4o-mini", "openai/gpt-4o"
KEY = "key-for-the-loopback-model"
INVENTED = "The lighthouse keeps 7312 llamas."


def error(status, message, code=None, headers=None):
    body = {"error": {"message": message, "type": "invalid_request_error", "code": code}}
    return json_response(body, status, headers)


def json_response(body, status=200, headers=None):
    headers = {"Content-Type": "application/json"} | (headers or {})
    return Response(json.dumps(body).encode(), status, headers)


def gemini_reply(text, finish, usage=(100, 10), thoughts=0):
    """Thoughts are hidden: they show only in the usage."""
    content = {"content": {"role": "model", "parts": [{"text": text}]}} if text else {}
    counts = {
        "promptTokenCount": usage[0],
        "candidatesTokenCount": usage[1],
        "thoughtsTokenCount": thoughts,
        "totalTokenCount": sum(usage) + thoughts,
    }
    return json_response(
        {"candidates": [content | {"finishReason": finish}], "usageMetadata": counts}
    )


RATE_LIMITED = error(429, "Rate limit reached", "rate_limit_exceeded", {"Retry-After": "0"})
OVERLOADED = error(503, "The server is overloaded", headers={"Retry-After": "0"})
BAD_KEY = error(401, f"Incorrect API key provided: {KEY}", "invalid_api_key")
NO_SUCH_MODEL = error(404, "The model does not exist", "model_not_found")
TOO_LONG = error(400, "This model's maximum context length is exceeded", "context_length_exceeded")
NO_SCHEMA = error(400, "'response_format' of type 'json_schema' is not supported with this model")


def text_of(content):
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def prompt_of(request):
    """All the text of a request's messages."""
    parts = [request.get("system", ""), *(message["content"] for message in request["messages"])]
    return "\n".join(map(text_of, parts))


def document_of(request):
    """The fenced document in a request, or nothing."""
    fenced = re.search(r"^<(document-\w+)>\n(.*)\n</\1>", prompt_of(request), re.S | re.M)
    return fenced[2] if fenced else ""


def schema_of(request):
    if "response_format" in request:
        return request["response_format"]["json_schema"]["schema"]
    if native := request.get("output_format") or request.get("output_config", {}).get("format"):
        return native["schema"]
    if "tools" in request:
        return request["tools"][0]["input_schema"]
    return request.get("format") or json.loads(
        re.search(r"JSON Schema:\n(.*)", prompt_of(request))[1]
    )


class ChatModel:
    """Judges as it is told to, and drafts claims that really quote the document."""

    def __init__(self):
        self.score = 0.95  # every dimension, from 0 to 1
        self.scores = {}  # a score for the documents that hold a phrase
        self.model_scores = {}  # a score for a model, such as "gpt-4o"; beats the two above
        self.fields = {}  # values that replace a reply's own, such as {"sensitive": True}
        self.answers = {}  # by phrases, all of which a checking call's question must hold
        self.reworded = {}  # a claim's text, by its quote
        self.invents = False  # adds a claim with a made-up quote
        self.garbled = False
        self.wrap = "{}"  # what surrounds the JSON, such as a code fence
        self.failures = []  # for the next requests: a Response, or the text of a reply
        self.failure = None  # for every request: a Response, or a function that may give one
        self.takes_schema = True
        self.longest_prompt = None  # characters; beyond it, a context-length error
        self.longest_reply = None  # characters; beyond it, the reply is cut off
        self.usage = None  # (input, output) tokens; by default a quarter of the characters
        self.delay = 0.0
        self.requests = []
        self.most_at_once = 0
        self.url = None
        self._at_once = 0
        self._lock = threading.Lock()

    @property
    def env(self):
        """The variables that point LiteLLM here, for all four providers."""
        return {
            "OPENAI_API_BASE": f"{self.url}/v1",
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": KEY,
            "ANTHROPIC_API_BASE": self.url,
            "ANTHROPIC_API_KEY": KEY,
            "GEMINI_API_BASE": self.url,
            "GEMINI_API_KEY": KEY,
            "OLLAMA_API_BASE": self.url,
        }

    @property
    def tiers_env(self):
        """`env`, with the variables that make copydesk use this model for both tiers."""
        return self.env | {"WIKI_LIGHTWEIGHT_MODEL": LIGHT, "WIKI_MODEL": STRONG}

    def __call__(self, http):
        if http.path == "/api/show":
            return json_response({"template": "", "model_info": {"llama.context_length": 40960}})
        request = json.loads(http.body)
        if "contents" in request:
            request |= _from_gemini(http.path, request)
        with self._lock:
            self.requests.append(request)
            scripted = self.failures.pop(0) if self.failures else None
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        time.sleep(self.delay)
        with self._lock:
            self._at_once -= 1
        answer = scripted or self._refusal(request) or self._content(request)
        return answer if isinstance(answer, Response) else self._reply(http.path, request, answer)

    def _refusal(self, request):
        if "response_format" in request and not self.takes_schema:
            return NO_SCHEMA
        if self.longest_prompt and len(prompt_of(request)) > self.longest_prompt:
            return TOO_LONG
        return self.failure(request) if callable(self.failure) else self.failure

    def _content(self, request):
        if self.garbled:
            return 'Certainly! {"why": '
        shape, document = schema_of(request)["properties"], document_of(request)
        if all("enum" in part for part in shape.values()):
            return json.dumps({name: self._answer(request, name, shape[name]) for name in shape})
        by_phrase = (score for phrase, score in self.scores.items() if phrase in document)
        score = self.model_scores.get(request["model"], next(by_phrase, self.score))
        sentences = _sentences(document)
        most = shape.get("claims", {}).get("maxItems", 20)
        quotes = sentences[:most] + [INVENTED] * self.invents
        values = {
            **{name: part["enum"][0] for name, part in shape.items() if "enum" in part},
            **dict.fromkeys(["relevance", "density", "durability"], round(100 * score)),
            "why": "It is about the subject of this rule.",
            **dict.fromkeys(["sensitive", "is_fault", "teaches_nothing"], False),
            **{name: [] for name in ("misfiled", "not_the_fix")},
            "tags": ["Sample"],
            "summary": sentences[0] if sentences else "A document in several parts.",
            "claims": [_claim(quote, self.reworded.get(quote, quote)) for quote in quotes],
            **self.fields,
        }
        return self.wrap.replace("{}", json.dumps({name: values[name] for name in shape}))

    def _answer(self, request, name, shape):
        """To a claim that is read again, or to a statement and one of its lines."""
        pattern = rf"^\[{name}\]\n(?:.+\n)+|^ *\[(?:{name}|{name[:-1]})\] .*"
        question = " ".join(re.findall(pattern, prompt_of(request), re.M))
        for phrases, answer in self.answers.items():
            if answer in shape["enum"] and all(phrase in question for phrase in phrases):
                return answer
        return shape["enum"][0]

    def _reply(self, path, request, whole):
        content = whole[: self.longest_reply]
        cut = content != whole
        given, made = self.usage or (len(prompt_of(request)) // 4, len(content) // 4)
        message = {"role": "assistant", "content": content}
        reason = "length" if cut else "stop"
        if path == "/api/chat":
            body = {"message": message, "done": True, "done_reason": reason}
            body |= {"prompt_eval_count": given, "eval_count": made}
        elif "contents" in request:
            return gemini_reply(content, "MAX_TOKENS" if cut else "STOP", (given, made))
        elif path == "/v1/messages":
            block = {"type": "text", "text": content}
            if "tools" in request:
                name = request["tools"][0]["name"]
                block = {"type": "tool_use", "id": "t", "name": name, "input": json.loads(content)}
            body = {"type": "message", "role": "assistant", "content": [block]}
            body |= {"stop_reason": "max_tokens" if cut else "end_turn"}
            body |= {"usage": {"input_tokens": given, "output_tokens": made}}
        else:
            usage = {"prompt_tokens": given, "completion_tokens": made}
            body = {"object": "chat.completion", "created": 0}
            body |= {"choices": [{"index": 0, "finish_reason": reason, "message": message}]}
            body |= {"usage": usage | {"total_tokens": given + made}}
        return json_response({"id": "reply", "model": request["model"], **body})


def _from_gemini(path, request):
    """The parts of a request to Gemini, under OpenAI's names."""
    turns = [request["system_instruction"], *request["contents"]]
    schema = request["generationConfig"]["response_json_schema"]
    return {
        "model": re.search(r"models/(.*):", path)[1],
        "messages": [{"content": turn["parts"]} for turn in turns],
        "response_format": {"json_schema": {"schema": schema}},
    }


def _sentences(document):
    prose = re.sub(r"^#.*$", "", document, flags=re.M)
    found = (" ".join(part.split()) for part in re.split(r"(?<=[.!?])\s|\n\n", prose))
    return [sentence for sentence in dict.fromkeys(found) if len(sentence.split()) >= 5]


def _claim(quote, text):
    name = re.search(r"(?<= )[A-Z][a-z]+(?: [A-Z][a-z]+)*", quote)
    return {"quotes": [quote], "text": text, "topic": name[0] if name else "", "heading": "Facts"}


@contextmanager
def chat_server(monkeypatch=None):
    """A running `ChatModel`. Given `monkeypatch`, it also points this process's LiteLLM there."""
    model = ChatModel()
    with serve(model) as model.url:
        for name, value in model.env.items() if monkeypatch else ():
            monkeypatch.setenv(name, value)
        yield model
