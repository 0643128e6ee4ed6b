"""The ways to run an embedding or reranking model: as int8 ONNX, under sentence-transformers, or on a server."""
