"""Posts written for the demo. The last few are right as they stand, and should come out unchanged."""

SAMPLE_POSTS = (
    "u r gr8",
    "Pls hurry lol @zq_demo the bus leaves in 5 mins",
    "idk wat ur talkin about but its sooo funny 😂",
    "cant wait 2 see u tmrw!! #RoadTrip",
    "im goin home bc i dont feel gud",
    "thx 4 the tea &amp; cake, c u l8r :)",
    "I LUV THIS SONG https://example.com/u/gr8",
    "The ferry leaves at 7:45 and costs $12.",
    "no sé si voy a llegar a tiempo, pero te aviso",
)
