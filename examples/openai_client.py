"""groundwell as a chat model: GROUNDWELL_TOKEN=… python examples/openai_client.py http://127.0.0.1:8765 QUESTION"""

import os
import sys

from openai import OpenAI

url, question = sys.argv[1:]
client = OpenAI(base_url=f"{url}/v1", api_key=os.environ.get("GROUNDWELL_TOKEN", "none"))
messages = [{"role": "user", "content": question}]
for chunk in client.chat.completions.create(model="groundwell", messages=messages, stream=True):
    print(chunk.choices[0].delta.content or "", end="")
print()
