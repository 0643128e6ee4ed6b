"""The OpenAI-compatible endpoint, through OpenAI's own SDK."""

import openai
import pytest
from chat_server import Reply
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from web_server import RELEASES, SALARIES, _guarded, _modelled, _web  # noqa: F401

QUESTION = [{"role": "user", "content": "When do production releases go out?"}]
SOURCES = "\n\nSources:\n- [1] platform/releases.md:7"
TOOL = {"type": "function", "function": {"name": "weather", "parameters": {"type": "object"}}}


def sdk(web, key="unused"):
    return openai.OpenAI(base_url=f"{web.url}/v1", api_key=key)


def complete(web, messages=QUESTION, model="wikimem", **options):
    return sdk(web).chat.completions.create(model=model, messages=messages, **options)


def test_a_completion_is_grounded_and_shows_its_sources(web, memory):
    memory.remember(RELEASES, "platform", "releases")

    reply = complete(web, model="gpt-4o", temperature=0.2, n=1, tools=[TOOL], tool_choice="auto")

    ChatCompletion.model_validate(reply.to_dict())  # the SDK itself does not check
    assert RELEASES in reply.choices[0].message.content and reply.choices[0].message.content.endswith(SOURCES)
    assert reply.citations[0]["text"] == RELEASES
    assert reply.usage.total_tokens == reply.usage.prompt_tokens + reply.usage.completion_tokens > 0
    assert memory.threads() == []


def test_a_stream_says_the_same_piece_by_piece(modelled, server):
    server.answer = "On Wednesdays, 수요일에 [1]."

    *chunks, last, usage = complete(modelled, stream=True, stream_options={"include_usage": True})

    for chunk in (*chunks, last, usage):
        ChatCompletionChunk.model_validate(chunk.to_dict())
    assert len(chunks) > 4 and chunks[0].choices[0].delta.role == "assistant"
    assert "".join(chunk.choices[0].delta.content for chunk in chunks) == server.answer + SOURCES
    assert (last.choices[0].finish_reason, usage.choices) == ("stop", [])
    assert usage.usage == complete(modelled).usage
    with sdk(modelled).chat.completions.stream(model="wikimem", messages=QUESTION) as stream:
        assert stream.get_final_completion().choices[0].message.content == server.answer + SOURCES


def test_the_conversation_reaches_the_model_without_the_lists_of_sources(modelled, server):
    server.answer = "On Wednesdays [1]."
    first = complete(modelled).choices[0].message
    again = {"role": "user", "content": [{"type": "text", "text": "And why is that?"}]}

    complete(modelled, [{"role": "system", "content": "Be brief."}, *QUESTION, first, again])

    sent = server.sent("answer")[-1]
    assert all(text in sent for text in ("Be brief.", "On Wednesdays", RELEASES, "And why is that?"))
    assert "Sources:" not in sent


@pytest.mark.parametrize("stream", [False, True])
def test_stop_and_max_tokens_cut_the_reply(modelled, server, stream):
    server.answer = "On Wednesdays at noon. END And much more that nobody asked for [1]."

    def reply(**options):
        if not stream:
            [choice] = complete(modelled, **options).choices
            return choice.message.content, choice.finish_reason
        choices = [chunk.choices[0] for chunk in complete(modelled, stream=True, **options)]
        return "".join(choice.delta.content or "" for choice in choices), choices[-1].finish_reason

    assert reply(stop=["nobody", " END"]) == ("On Wednesdays at noon.", "stop")
    assert reply(stop="never said", max_tokens=500) == (server.answer + SOURCES, "stop")
    text, finish = reply(max_completion_tokens=4)
    assert finish == "length" and text and "On Wednesdays at noon.".startswith(text)


def test_what_cannot_be_honoured_is_refused_by_name(web):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,"}}
    refused = [
        ("n", 2),
        ("tool_choice", "required"),
        ("tool_choice", {"type": "function", "function": {"name": "weather"}}),
        ("response_format", {"type": "json_object"}),
        ("response_format", {"type": "json_schema", "json_schema": {"name": "a", "schema": {}}}),
        ("logprobs", True),
        ("modalities", ["text", "audio"]),
        ("max_tokens", 0),
        ("messages", []),
        ("messages", [{"role": "user", "content": [image]}]),
        ("messages", [{"role": "user", "content": " "}]),
        ("messages", [{"role": "system", "content": "Be brief."}]),
        ("messages", [*QUESTION, {"role": "assistant", "content": "On"}]),
        ("messages", [{"content": "No role."}]),
    ]
    for name, value in refused:
        for stream in (False, True):
            with pytest.raises(openai.BadRequestError) as raised:
                complete(web, stream=stream, **{name: value})
            assert (raised.value.param, raised.value.type) == (name, "invalid_request_error")


def test_a_models_failure_is_raised_and_not_retried(modelled, server):
    server.answer = Reply("no such key", status=401)
    with pytest.raises(openai.InternalServerError, match="OPENAI_API_KEY"):
        complete(modelled, stream=True)
    assert len(server.requests) == 1

    server.answer = Reply("They go out on", finish="length")
    with pytest.raises(openai.APIError, match="cut off"):
        list(complete(modelled, stream=True))


def test_the_key_is_the_users_token_and_a_model_is_a_team(guarded):
    def ask(token, model="wikimem"):
        messages = [{"role": "user", "content": "When are salaries reviewed?"}]
        return sdk(guarded, token).chat.completions.create(model=model, messages=messages).choices[0].message.content

    assert [model.id for model in sdk(guarded, guarded.tom).models.list()] == ["wikimem", "wikimem/platform"]
    assert sdk(guarded, guarded.mina).models.retrieve("wikimem/people").id == "wikimem/people"
    assert SALARIES in ask(guarded.mina) and SALARIES in ask(guarded.mina, "wikimem/people")
    assert SALARIES not in ask(guarded.tom) + ask(guarded.mina, "wikimem/platform")
    with pytest.raises(openai.NotFoundError):
        ask(guarded.tom, "wikimem/people")
    with pytest.raises(openai.AuthenticationError):
        ask("sk-anything")
