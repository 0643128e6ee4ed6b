"""The memory APIs of LangGraph, Mem0 and LangChain. Each translates to and from one store of records."""
