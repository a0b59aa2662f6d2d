"""The yardstick: `python bare_loop.py URL N` holds N conversations as a plain script would.

It loads only what it needs: no certificates, and neither rich nor click.
"""

import sys

TURNS = 3


def main(url: str, conversations: int) -> None:
    # httpx imports these for its command line wherever they are installed. None makes them look absent.
    sys.modules.update(rich=None, click=None)  # type: ignore[call-overload]
    import httpx

    with httpx.Client(verify=False) as client:
        for conversation in range(conversations):
            messages = []
            for turn in range(TURNS):
                order = f"order {conversation}-{turn}"
                messages.append({"role": "user", "content": f"Where is {order}?"})
                response = client.post(f"{url}/chat/completions", json={"model": "bot", "messages": messages})
                reply = response.json()["choices"][0]["message"]["content"]
                if order not in reply:
                    sys.exit(f"The reply does not name {order}: {reply}")
                messages.append({"role": "assistant", "content": reply})


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
