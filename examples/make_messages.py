"""Write data/messages.csv: invented messages to an online shop, each put together from a few phrases."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

ITEMS = "jacket|kettle|lamp|backpack|headphones|desk|blender|tent|printer|rug"
DAYS = "Monday|Friday|last week|the weekend|two weeks ago"
OPENINGS = "||||Hello. |Hi there, |Good morning. |Quick question: |Please help. "
CLOSINGS = "|||| Thanks.| Please advise.| Can you look into it?| Kind regards."
TOPICS = {
    "late delivery": [
        "my {parcel|package|order} {has not arrived|is late|never came|is still in transit}.",
        "the {tracking page|courier's site} has shown no {update|movement} since DAY.",
        "when will the ITEM be delivered? {It was due|The courier promised it for} DAY.",
        "I have been waiting for the delivery of my ITEM since DAY.",
        "{where is|what happened to} my {parcel|shipment}? The delivery is {overdue|delayed again}.",
    ],
    "damaged item": [
        "the ITEM {arrived|came|turned up} {broken|damaged|cracked|badly scratched}.",
        "I opened the box and {a part was snapped off|found a big dent in the ITEM|the glass was broken}.",
        "the packaging was {crushed|torn|soaked} and the ITEM inside is damaged.",
        "my new ITEM is {faulty|defective|broken}, and I {need|would like} a replacement.",
    ],
    "refund": [
        "I {returned|sent back} the ITEM and {still have no|am waiting for my} refund.",
        "how long does a refund take {to reach my bank|after a return}?",
        "I {want|would like} my money back for the ITEM.",
        "{can I get|I am asking for} a {full |}refund {instead of store credit|for my return}.",
    ],
    "password": [
        "I {cannot|can't|am unable to} {log in|sign in} to my account.",
        "I {forgot|have lost} my password, and the reset {email never comes|link has expired}.",
        "my account {is|got} locked after {three|too many} wrong passwords.",
        "how do I {reset|change} my password? The login page {rejects it|keeps failing}.",
    ],
    "card payment": [
        "my {credit|debit} card {was declined|keeps being rejected} at {the |}checkout.",
        "{you charged|the shop billed} my card twice for {one order|the ITEM}.",
        "the payment {failed|timed out|will not go through}, though my card {is valid|works elsewhere}.",
        "can I pay {by Visa|with another card|in instalments} for the ITEM?",
    ],
    "discount code": [
        "the {discount|promo|voucher} code {does not work|is invalid|has expired}.",
        "{is there|do you have} a {student discount|coupon|discount} for {the ITEM|new customers}?",
        "my {coupon|voucher} for {10|15|20}% off was not applied.",
        "can I {combine|use} two {promo|discount} codes {in the sale|at once}?",
    ],
    "newsletter": [
        "{please |}{unsubscribe me|take me off the list} {from|for} your newsletter.",
        "I get {far too many|daily} marketing emails and want them to stop.",
        "the unsubscribe link in your {newsletter|emails} {does nothing|leads nowhere}.",
        "stop sending me {adverts|spam|marketing emails}, I never {signed up|subscribed}.",
    ],
    "opening hours": [
        "what time does the {Leeds|Bristol|city centre} store {open|close} on {Sunday|Saturday}?",
        "{what are|where can I find} your opening hours {over Christmas|at weekends|this week}?",
        "is the {shop|store} open {on bank holidays|late tonight|tomorrow morning}?",
    ],
}


def messages(count: int, seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    shares = np.linspace(2.5, 1, len(TOPICS))
    rows = []
    for topic in rng.choice(list(TOPICS), count, p=shares / shares.sum()):
        body = rng.choice(TOPICS[topic])
        body = re.sub("{(.*?)}", lambda choices: rng.choice(choices[1].split("|")), body)
        item, day, opening, closing = (
            rng.choice(each.split("|")) for each in (ITEMS, DAYS, OPENINGS, CLOSINGS)
        )
        body = body.replace("ITEM", item).replace("DAY", day)
        if not opening.endswith((", ", ": ")):
            body = body[0].upper() + body[1:]
        rows.append((opening + body + closing, topic))
    return pd.DataFrame(rows, columns=["message", "topic"]).rename_axis("id").rename(lambda row: row + 1)


if __name__ == "__main__":
    messages(400).to_csv(Path(__file__).parent / "data" / "messages.csv")
