"""The lines that follow a saved policy without this package, as the manual prints them."""


def follow(policy, ask):
    tally = dict.fromkeys(policy["classes"], 0)
    total, asked = sum(member["weight"] for member in policy["members"]), 0
    for member in policy["members"]:
        answer = ask(member["name"])
        asked += member["weight"]
        if answer in tally:  # anything else is an abstention
            tally[answer] += member["weight"]
        first, second = sorted([*tally.values(), 0], reverse=True)[:2]
        rest, bend = max(total - asked, 0), policy["bend"]
        if first - second > min(rest, policy["threshold"] * asked**bend * rest ** (1 - bend)):
            break
    return max(tally, key=tally.get) if first else None  # a tie goes to the first class
