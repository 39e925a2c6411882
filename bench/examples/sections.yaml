# Which theme each section of the editors' lists stands for. The sections, and the articles in them, are the work of
# Wikipedia's editors; this table is model-labelled. The longest matching start of a section's path applies.
# People go to their field. A section that is under `none`, or under nothing, fits no single theme and is left out.
featured_2013:
  Culture_and_the_arts:
  - Literature and theatre
  - Media
  - Music
  - Video gaming
  Geography_and_places:
  - Geography and places
  Health_and_fitness:
  - Health and medicine
  Human_activities:
  - Food and drink
  - Sport and recreation
  Mathematics_and_logic:
  - Mathematics
  Natural_and_physical_sciences:
  - Biology
  - Chemistry and mineralogy
  - Geology and geophysics
  - Meteorology
  - Physics and astronomy
  Religion_and_belief_systems:
  - Religion, mysticism and mythology
  Society_and_social_sciences:
  - Business, economics and finance
  - Education
  - Language and linguistics
  - Law
  - Politics and government
  Technology_and_applied_sciences:
  - Computing
  - Engineering and technology
  - Transport
good_2023:
  none:
  - Agriculture, food, and drink / Cookery books
  - Agriculture, food, and drink / Food and drink companies
  - Art and architecture / Architecture – Bridges and tunnels
  - Art and architecture / Architecture – Forts and fortifications
  - Art and architecture / Architecture – Hotels and inns
  - Art and architecture / Architecture – Lighthouses
  - Art and architecture / Architecture – Religious
  - Engineering and technology / Airlines
  - Engineering and technology / Aviation incidents
  - Engineering and technology / Engineering failures and disasters
  - Geography and places / Urban and historical sites
  - History / Flags and heraldry
  - 'History / Historical figures: heads of state and heads of government'
  - 'History / Historical figures: other'
  - 'History / Historical figures: politicians'
  - History / Monarchs
  - History / Royalty and nobility
  - Language and literature / Ancient texts
  - Language and literature / Non-fiction
  - Natural sciences / Anatomy
  - Natural sciences / Biology books
  - Natural sciences / Earthquakes and similar natural disasters
  - Natural sciences / Medicine books
  - Natural sciences / Rocketry and spaceflight
  - Natural sciences / Viruses
  - Social sciences and society / Clothing, fashion, and beauty
  - Social sciences and society / Cultural organizations and events
  - Social sciences and society / Cultural symbols
  - Social sciences and society / Culture and cultural studies
  - Social sciences and society / Internet culture
  - Social sciences and society / Magazines and journals
  - Sports and recreation / Stadiums, public parks, and amusements
  - Sports and recreation / Yoga
  - Sports and recreation / Zoos and public aquariums
  Culture_and_the_arts:
  - Art and architecture
  - Language and literature
  - Media and drama
  - Music
  - Video games
  Geography_and_places:
  - Geography and places
  Health_and_fitness:
  - Natural sciences / Diseases and medical conditions
  - Natural sciences / Drug classes and individual drugs
  - Natural sciences / Medical people and institutions
  - Natural sciences / Medical procedures
  - Natural sciences / Pharmacology miscellanea
  - Natural sciences / Vaccines
  History_and_events:
  - History
  - Warfare / American Revolutionary War (1775–1783)
  - Warfare / Ancient and classical history (before 500)
  - Warfare / Early modern period (1500–1799)
  - Warfare / French Revolutionary and Napoleonic Wars (1792–1815)
  - Warfare / Long nineteenth century (1800–1914)
  - Warfare / Massacres, war crimes, and legal issues of warfare
  - Warfare / Middle Ages (500–1499)
  - Warfare / Post-World War II (1945–present)
  - Warfare / World War I and interwar (1914–1939)
  - Warfare / World War II (1939–1945)
  Human_activities:
  - Agriculture, food, and drink
  - Sports and recreation
  Mathematics_and_logic:
  - Mathematics
  Natural_and_physical_sciences:
  - Natural sciences
  Philosophy_and_thinking:
  - Philosophy and religion / Philosophers
  - Philosophy and religion / Philosophical doctrines, teachings, texts, events, and symbols
  - Philosophy and religion / Philosophies and philosophical movements
  Religion_and_belief_systems:
  - Philosophy and religion
  Society_and_social_sciences:
  - Language and literature / Alphabets and transliteration
  - Language and literature / Languages
  - Language and literature / Words and linguistics
  - Social sciences and society
  Technology_and_applied_sciences:
  - Engineering and technology
  - Warfare / Military aircraft
  - Warfare / Weapons, military equipment and programs
vital_2022:
  none:
  - Biological and health sciences / Biology / Anatomy and morphology
  - Everyday life / Sports, games and recreation / Entertainment
  - People / Military personnel, revolutionaries, and activists
  - Society and social sciences / Culture / Journalism and mass media
  Culture_and_the_arts:
  - Arts
  - People / Artists, musicians, and composers
  - People / Entertainers, directors, producers, and screenwriters
  - People / Writers and journalists
  Geography_and_places:
  - Geography
  Health_and_fitness:
  - Biological and health sciences / Health
  - People / Miscellaneous / Health and fitness
  History_and_events:
  - History
  - People / Philosophers, historians, political and social scientists
  Human_activities:
  - Everyday life
  - People / Sports figures
  - People / Miscellaneous / Explorers
  - Technology / Technology / Agriculture
  Mathematics_and_logic:
  - Mathematics
  - People / Scientists, inventors, and mathematicians / Mathematicians
  Natural_and_physical_sciences:
  - Biological and health sciences
  - People / Scientists, inventors, and mathematicians
  - Physical sciences
  People_and_self:
  - Everyday life / Everyday life / Family and kinship
  - Everyday life / Everyday life / Sexuality and gender
  - Everyday life / Everyday life / Stages of life
  Philosophy_and_thinking:
  - People / Philosophers, historians, political and social scientists / Philosophers
  - Philosophy and religion / Philosophy and religion / Philosophy
  Religion_and_belief_systems:
  - People / Religious figures
  - Philosophy and religion
  Society_and_social_sciences:
  - People / Military personnel, revolutionaries, and activists / Rebels, revolutionaries and activists
  - People / Miscellaneous
  - People / Philosophers, historians, political and social scientists / Social scientists
  - People / Politicians and leaders
  - People / Writers and journalists / Journalists
  - Society and social sciences
  Technology_and_applied_sciences:
  - People / Scientists, inventors, and mathematicians / Computer scientists and programmers
  - People / Scientists, inventors, and mathematicians / Inventors and engineers
  - Technology
