"""LlamaIndex's stock pipeline with groundwell's models: python benchmarks/stock.py FOLDER SAMPLE QUESTIONS

It prints one line of JSON. `first` counts from the start of the process, with the quick embedder alone. `vectors` is
the time to load both embedders that `groundwell index` runs, and embed SAMPLE with them.
"""

import json
import statistics
import sys
import time

import psutil
from llama_index.core import QueryBundle, SimpleDirectoryReader, VectorStoreIndex
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.node_parser import SentenceSplitter
from llama_index.core.postprocessor import SentenceTransformerRerank
from sentence_transformers import SentenceTransformer

from groundwell.core.settings import ModelSettings


def indexed(folder, embedder):
    model = SentenceTransformer(embedder, device="cpu")

    class Embedding(BaseEmbedding):
        def _get_text_embeddings(self, texts):
            return model.encode(texts, show_progress_bar=False).tolist()

        def _get_text_embedding(self, text):
            return self._get_text_embeddings([text])[0]

        def _get_query_embedding(self, query):
            return self._get_text_embedding(query)

        async def _aget_query_embedding(self, query):
            return self._get_query_embedding(query)

    documents = SimpleDirectoryReader(folder).load_data()
    for document in documents:
        document.excluded_embed_metadata_keys = document.excluded_llm_metadata_keys = list(document.metadata)
    # Chunks that fit the embedder, with no overlap: the least work that reads all the text.
    splitter = SentenceSplitter(
        chunk_size=model.max_seq_length - 2, chunk_overlap=0, tokenizer=model.tokenizer.tokenize
    )
    return VectorStoreIndex.from_documents(documents, embed_model=Embedding(), transformations=[splitter])


def main(folder, sample, questions):
    names = ModelSettings()
    index = indexed(folder, names.embedder)
    started = psutil.Process().create_time()
    retriever = index.as_retriever(similarity_top_k=20)
    reranker = SentenceTransformerRerank(model=names.english_reranker, top_n=5, device="cpu")
    first, seconds, found = None, [], []
    for question in questions:
        start = time.perf_counter()
        best = reranker.postprocess_nodes(retriever.retrieve(question), QueryBundle(question))
        seconds.append(time.perf_counter() - start)
        first = first or time.time() - started
        found.append([each.metadata["file_name"] for each in best])
    start = time.perf_counter()
    for embedder in (names.embedder, names.english_embedder):
        indexed(sample, embedder)
    built = time.perf_counter() - start
    print(json.dumps({"first": first, "vectors": built, "search": statistics.median(seconds[1:]), "found": found}))


if __name__ == "__main__":
    main(*sys.argv[1:3], json.loads(sys.argv[3]))
