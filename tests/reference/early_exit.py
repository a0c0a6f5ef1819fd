"""The lines that follow a saved policy without this package, as the manual prints them."""


def follow(policy, ask):
    tally = dict.fromkeys(policy["classes"], 0)
    rest = sum(member["weight"] for member in policy["members"])
    for member in policy["members"]:
        answer = ask(member["name"])
        rest -= member["weight"]
        if answer in tally:  # anything else is an abstention
            tally[answer] += member["weight"]
        first, second = sorted([*tally.values(), 0], reverse=True)[:2]
        if first - second > policy["threshold"] * rest:
            break
    return max(tally, key=tally.get) if first else None  # a tie goes to the first class
