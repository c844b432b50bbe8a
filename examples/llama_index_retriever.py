"""groundwell inside a LlamaIndex program: python examples/llama_index_retriever.py FOLDER QUESTION"""

import sys

from groundwell import Assistant

folder, question = sys.argv[1:]
with Assistant(folder) as assistant:
    # Give the retriever to RetrieverQueryEngine.from_args(retriever, llm=…).
    for found in assistant.as_retriever(limit=3).retrieve(question):
        print(f"{found.score:.2f} {found.metadata['source']}")

    # Give the tools to FunctionAgent(tools=…, llm=…).
    tools = {tool.metadata.name: tool for tool in assistant.as_tools()}
    print(tools["ask"].call(question=question).content)
