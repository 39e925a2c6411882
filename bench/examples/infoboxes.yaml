# Which theme an infobox stands for, to judge articles that no list has. This table is model-labelled. Infoboxes
# that fit several themes, such as `person`, `royalty`, `church` and `ship begin`, are left out.
Culture_and_the_arts: [
  musical artist, film, album, single, song, television, television episode, simpsons episode, writer, actor, artist,
  artwork, vg, cvg, video game, animanga/header, character, soap character 2, artist discography,
]
Geography_and_places: [settlement, uk place, australian place, city, mountain, river, lake, protected area]
Health_and_fitness: [disease, drugbox]
History_and_events: [military conflict, former country]
Human_activities: [
  football biography, football biography 2, football club, football club season, mlb player, nfl player, nflactive,
  nba player, basketball biography, ice hockey player, sportsperson, cricketer, cricketer biography, college coach,
  cyclist, tennis biography, swimmer,
]
Natural_and_physical_sciences: [taxobox, automatic taxobox, speciesbox]
Philosophy_and_thinking: [philosopher]
Religion_and_belief_systems: [saint, christian leader]
Society_and_social_sciences: [
  officeholder, politician, governor, president, prime minister, congressman, senator, state representative, election,
  university, school, language, ethnic group, scotus case,
]
Technology_and_applied_sciences: [road, aircraft begin, aircraft, airport, station, software, weapon, automobile, locomotive]
