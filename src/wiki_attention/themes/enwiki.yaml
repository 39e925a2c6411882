# The twelve themes, used when a config names no theme file. Other languages find these categories through
# their links to English Wikipedia. To change them, start a file of your own with `extends: built-in`.
#
# The themes are the headings of Wikipedia:Contents/Categories, and the category names are the work of
# Wikipedia's editors (CC BY-SA). The names were drawn from the category extract in
# github.com/BrianHoltz/wiki and from the topic lists of github.com/negapedia/wikiassignment, with a few
# from general knowledge. Which theme gets which category is model-labelled.
#
# The examples (examples.csv, credited in examples.md) teach a model that picks each article's theme, and the
# walk picks among that theme's seeds. With `method: walk` the walk picks the theme too.
#
# A category belongs to its nearest seed, so a specific seed takes its branch away from a general one:
# Sports would otherwise fall under Culture. Occupations go to their field, so a footballer counts as
# sport and not as People. Editors rename categories; seeds that a snapshot lacks are reported.

examples: built-in
depth: 10

themes:
  Culture_and_the_arts: [
    Culture, The arts, Popular culture, Entertainment, Cultural heritage, Folklore, Festivals,
    Film, Films, Television, Television series, Mass media, Video games, Comics,
    Music, Popular music, Albums, Musical groups, Musical compositions,
    Literature, Books, Fiction, Fictional characters,
    Visual arts, Architecture, Performing arts, Theatre, Dance, Arts awards,
    Actors, Musicians, Writers, Artists,
  ]
  Geography_and_places: [
    Geography, Places, Human geography, Maps, Toponymy,
    Continents, Countries, Territorial entities, Types of administrative division,
    Populated places, Cities, Towns, Municipalities, Human settlement,
    Landforms, Mountains, Islands, Deserts, Bodies of water, Rivers, Protected areas,
    Geographers,
  ]
  Health_and_fitness: [
    Health, Medicine, Health care, Health sciences, Medical specialties, Dentistry, Nursing, Therapy,
    Diseases and disorders, Infectious diseases, Symptoms and signs, Disability,
    Public health, Epidemiology, Disease outbreaks, Vaccination, Hygiene,
    Mental health, Mental disorders, Sexual health, Human anatomy,
    Drugs, Pharmacology, Nutrition, Physical exercise,
    Health professionals,
  ]
  History_and_events: [
    History, History by period, History by location, Historiography, Archaeology,
    Historical eras, Ancient history, Middle Ages, Contemporary history, Civilizations,
    Political history, Former territorial entities, Revolutions, Coups d'état,
    Military history, Wars, Battles, World War I, World War II,
    Events, Disasters, Terrorist incidents,
    Monarchs, Historians,
  ]
  Human_activities: [
    Human activities, Everyday life, Employment, Activism,
    Sports, Sports competitions, Association football, Martial arts,
    Games, Toys, Gambling, Recreation, Hobbies,
    Food and drink, Foods, Drinks, Cuisine, Cooking,
    Agriculture, Gardening, Fishing, Travel, Tourism, Exploration,
    Sportspeople,
  ]
  Mathematics_and_logic: [
    Mathematics, Fields of mathematics, Applied mathematics,
    Arithmetic, Numbers, Number theory, Algebra, Equations, Geometry, Topology,
    Calculus, Mathematical analysis, Combinatorics, Graph theory,
    Probability and statistics, Statistics, Game theory,
    Logic, Mathematical logic, Theoretical computer science,
    Mathematical concepts, Mathematical theorems, Mathematical notation,
    Mathematicians,
  ]
  Natural_and_physical_sciences: [
    Science, Natural sciences, Nature, Scientific method,
    Physical sciences, Physics, Chemistry, Chemical substances, Astronomy, Astronomical objects, Cosmology,
    Earth sciences, Geology, Meteorology, Climate change,
    Biology, Biological evolution, Ecology, Neuroscience,
    Organisms, Animals, Plants, Zoology, Botany, Prehistoric life,
    Scientists,
  ]
  People_and_self: [
    People, People by occupation, People by nationality, People by status, Lists of people, Celebrity,
    Human names, Given names, Surnames,
    Self, Personal life, Personal development, Personality, Emotion, Motivation, Lifestyle,
    Interpersonal relationships, Family, Families, Parenting, Human life stages,
    Gender, Human sexuality,
  ]
  Philosophy_and_thinking: [
    Philosophy, Branches of philosophy, History of philosophy, Philosophical literature,
    Metaphysics, Ontology, Epistemology, Ethics, Aesthetics,
    Philosophy of mind, Philosophy of science, Political philosophy,
    Philosophical concepts, Philosophical theories, Philosophical problems,
    Philosophical schools and traditions,
    Thought, Cognition, Consciousness, Reasoning, Critical thinking,
    Philosophers,
  ]
  Religion_and_belief_systems: [
    Religion, Belief, Theology, Religious studies, Religious texts, Religious practices,
    "Religious faiths, traditions, and movements", New religious movements,
    Christianity, Islam, Judaism, Hinduism, Buddhism, Sikhism, East Asian religions, Ethnic religions,
    Atheism, Spirituality, Esotericism, Superstitions, Mythology, Deities,
    Saints, People involved in religion,
  ]
  Society_and_social_sciences: [
    Society, Social issues, Social groups, Ethnic groups, Organizations,
    Social sciences, Sociology, Anthropology, Psychology, Linguistics, Languages,
    Politics, Government, Elections, Political parties, International relations, Military,
    Law, Crime, Human rights,
    Economics, Economy, Business, Companies, Finance,
    Education, Journalism,
    Politicians,
  ]
  Technology_and_applied_sciences: [
    Technology, Applied sciences, Engineering, Inventions, Machines, Tools, Electronics, Robotics,
    Computing, Computer science, Software, Artificial intelligence, Internet, Telecommunications,
    Technology companies, Biotechnology,
    Energy technology, Infrastructure, Transport, Motor vehicles, Aviation, Spaceflight,
    Military technology, Weapons,
    Engineers,
  ]

# The walk never enters these. What lies below them can still be reached by another path.
block: [
  # The encyclopedia's own housekeeping.
  Contents, Articles, Main topic classifications, Main topic articles, Help, Portals, WikiProjects,
  Wikipedians, Featured content, Featured articles, Good articles, Hidden categories,
  Tracking categories, Container categories, Stub categories, Disambiguation pages, Set index articles,
  # A category named after its subject holds everything that touches the subject.
  Eponymous categories, Cultural depictions, World,
  # Hubs that sort every subject by time: through them, anything with a date would be history.
  Categories by time, Categories by period, Millennia, Centuries, Decades, Years, Months, Days,
  Beginnings, Endings, Establishments, Disestablishments, Introductions, Debuts,
  # Hubs that sort every subject by some other trait.
  Categories by location, Categories by field, Categories by individual, Categories by issue,
  Categories by medium, Categories by religion,
  # Where people lived, studied and died says little about why they are read about.
  People by time, People by period, People by location, People associated with places,
  People by religion, People by medical or psychological condition, Alumni by educational institution,
  Births by year, Deaths by year, Deaths by cause, Deaths from disease, Burials,
]

# Regular expressions (RE2), searched in a category's name written with spaces.
block_patterns:
  - '^(Wikipedia|WikiProject|Wikipedians|CS1|Redirects) '
  - '^(All )?([Aa]rticles|[Pp]ages) (containing|lacking|needing|that|to be|using|with|without) '
  - '^Use .* (dates|English)'
  - ' (templates|navigational boxes|disambiguation pages)$'

# Stub categories are made for editors, so they vote only when no other category does.
fallback_patterns:
  - ' stubs$'
