"""Give the model the end of a history, within a budget, and leave the history whole. The chat is invented."""

from langchain_core.messages import AIMessage, HumanMessage, SystemMessage
from langchain_core.messages.utils import count_tokens_approximately

from wikimem.agent.adapters.langchain import trim_messages

history = [
    SystemMessage("너는 요리 도우미다."),
    *(HumanMessage("김치찌개를 끓일래요."), AIMessage("몇 인분인가요?")),
    *(HumanMessage("네 명이 먹어요."), AIMessage("김치 반 포기면 됩니다.")),
    *(HumanMessage("고기는 빼 주세요."), AIMessage("두부를 넣겠습니다.")),
]

# `len` counts messages. Four would fit, but the fourth is an answer without its question.
kept = trim_messages(history, max_tokens=4, token_counter=len, strategy="last", include_system=True, start_on="human")
for message in kept:
    print(message.type, "|", message.content)

print([message.type for message in trim_messages(history, max_tokens=2, token_counter=len, strategy="first")])

# What the instructions and the recalled memories leave of the budget goes to the recent turns.
budget, fixed = 45, [history[0], SystemMessage("기억: 매운 음식을 못 먹는다.")]
room = budget - count_tokens_approximately(fixed)
recent = trim_messages(history[1:], max_tokens=room, token_counter=count_tokens_approximately, start_on="human")
print(len(recent), "recent messages;", count_tokens_approximately(fixed + recent), "of", budget, "tokens")
