# Phrases that teach the model the kinds of article that the editors' lists have few or none of. They are worded
# like categories and short descriptions, and the values of digits do not matter. This table is model-labelled.
#
# An article whose English title is a phrase teaches too, which carries the phrase into any language.
#
# A phrase pulls each of its words toward its theme. So "Lists of" stands under many themes, and favours none.
Culture_and_the_arts: [
  Television networks, Television channels and stations established in 2000, Television channel, Television stations,
  Cable television networks, Broadcast television network, Radio networks, Radio stations established in 2000,
  Radio station, Public broadcaster, Publicly funded broadcasters, International broadcasters, Broadcasting companies,
  Record charts, Film studios, Record labels,
  2000 in film, 2000 in music, 2000 in television, 2000 in literature, 2000 in video gaming,
  Lists of films, Lists of episodes, Lists of songs, Lists of artists,
]
Geography_and_places: [Lists of countries, Lists of cities, Lists of states]
Health_and_fitness: [Lists of diseases, Causes of death]
History_and_events: [
  "2000", 2000s, 200 BC, "200", 20th century, Year, Calendar year, Decade, Days of the year, Day of the year,
  Years of the 20th century, Timelines,
  January 1, January 10, February 1, February 10, March 1, March 10, April 1, April 10, May 1, May 10, June 1, June 10,
  July 1, July 10, August 1, August 10, September 1, September 10, October 1, October 10, November 1, November 10,
  December 1, December 10,
  Lists of wars, Lists of battles,
]
Human_activities: [2000 in sports, 2000 in tennis, Sports events, Lists of sports events, Lists of sportspeople]
Natural_and_physical_sciences: [2000 in science, Lists of animals, Lists of plants]
People_and_self: [
  Deaths in 2000, Deaths in January 2000, Deaths by year, Lists of deaths in 2000,
  Surname, English-language surnames, Patronymic surnames,
  Given name, Masculine given names, Feminine given names, Unisex given names,
]
Society_and_social_sciences: [
  Royalty, Princes, Princesses, Nobility, 2000 elections,
  Lists of office-holders, Lists of companies, Lists of universities, Lists of words,
]
Technology_and_applied_sciences: [Computer networks, Lists of software, Lists of vehicles]
