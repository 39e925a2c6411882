# What the demo's readers do. Every number and event here is made up.

# views: on an ordinary day. weekend, holidays (of schools), winter: factors. growth: a year.
rhythms:
  Culture_and_the_arts: {views: 1050000, weekend: 1.22, holidays: 1.10, winter: 1.06, growth: 0.02}
  Geography_and_places: {views: 520000, weekend: 1.00, holidays: 1.06, winter: 0.95, growth: -0.04}
  Health_and_fitness: {views: 260000, weekend: 0.82, holidays: 0.90, winter: 1.10, growth: -0.03}
  History_and_events: {views: 440000, weekend: 1.04, holidays: 0.88, winter: 1.05, growth: 0.03}
  Human_activities: {views: 480000, weekend: 1.30, holidays: 1.18, winter: 0.90, growth: 0.04}
  Mathematics_and_logic: {views: 130000, weekend: 0.62, holidays: 0.58, winter: 1.02, growth: -0.06}
  Natural_and_physical_sciences: {views: 350000, weekend: 0.76, holidays: 0.70, winter: 1.00, growth: -0.05}
  People_and_self: {views: 240000, weekend: 1.08, holidays: 1.04, winter: 1.03, growth: 0.05}
  Philosophy_and_thinking: {views: 120000, weekend: 0.86, holidays: 0.76, winter: 1.06, growth: 0.01}
  Religion_and_belief_systems: {views: 170000, weekend: 1.14, holidays: 0.96, winter: 1.04, growth: -0.01}
  Society_and_social_sciences: {views: 430000, weekend: 0.80, holidays: 0.82, winter: 1.02, growth: 0.00}
  Technology_and_applied_sciences: {views: 330000, weekend: 0.70, holidays: 0.92, winter: 1.00, growth: 0.09}
  Other: {views: 90000, weekend: 1.00, holidays: 1.00, winter: 1.00, growth: 0.00}

# Everyone stays at home for a spring: the factor on each seed at its height.
lockdown:
  start: 2020-03-14
  seeds: {
    Epidemiology: 9, Disease outbreaks: 7, Public health: 7, Infectious diseases: 2.5, Hygiene: 4,
    Cooking: 2.5, Foods: 2, Gardening: 2, Games: 1.8, Video games: 1.8, Television series: 1.6, Films: 1.4,
    Telecommunications: 2, Employment: 2,
    Sports: 0.4, Sports competitions: 0.3, Association football: 0.3, Travel: 0.3, Tourism: 0.3, Cities: 0.7,
  }

# Every year: [day of the year, width in days, factor at the peak].
seasons:
  White stork: [80, 16, 7]
  Osprey: [92, 22, 4]
  Barn swallow: [108, 20, 8]
  Common cuckoo: [118, 16, 9]
  Common nightingale: [126, 15, 8]
  Ruby-throated hummingbird: [135, 28, 6]
  Arctic tern: [160, 25, 3]
  Common swift: [172, 26, 9]
  Snow goose: [305, 20, 5]
  Redwing: [325, 28, 6]
  Fieldfare: [10, 26, 7]
  Bohemian waxwing: [25, 24, 6]
  Cherry blossom: [92, 10, 12]
  Monarch butterfly: [255, 22, 5]
  Perseids: [224, 2, 60]
  Hay fever: [135, 25, 5]
  Influenza: [25, 30, 3]
  Heat stroke: [200, 22, 5]
  Alpine skiing: [30, 35, 4]
  Tour de France: [196, 8, 25]
  Wimbledon Championships: [188, 5, 30]
  Super Bowl: [36, 2, 90]
  Academy Awards: [58, 2, 50]
  New Year's resolution: [1, 2, 40]
  Valentine's Day: [45, 1.5, 120]
  Pi: [73, 0.7, 25]
  Saint Patrick: [76, 1, 70]
  Halloween: [304, 3, 50]
  Armistice Day: [315, 1, 60]
  Mulled wine: [352, 14, 10]
  Christmas: [358, 5, 60]

# An event is a new article with `peak` views on `date`, which halve every `half_life` days. Interest in
# one that is expected builds over `build_up` days, and its article is made ten times that many days
# ahead. `related` pages get a fraction of its views.
events:
  - {title: 2019 Ruritanian general election, category: Elections, date: 2019-03-10, peak: 1100000,
     half_life: 3, build_up: 8,
     related: {Ruritania: 0.3, Parliament of Ruritania: 0.25, Coalition government: 0.15, Opinion poll: 0.05}}
  - {title: The Crown of Zenda (season 4), category: Television series, date: 2019-05-19, peak: 1300000,
     half_life: 7, build_up: 14, related: {Zenda: 0.15, House of Elphberg: 0.2, Streaming television: 0.04}}
  - {title: Great Comet of 2019, category: Astronomical objects, date: 2019-08-24, peak: 950000,
     half_life: 5, build_up: 4, related: {Comet: 0.4, Halley's Comet: 0.3, Telescope: 0.1}}
  - {title: Strelsau Cathedral fire, category: Disasters, date: 2019-11-12, peak: 2400000, half_life: 1.5,
     related: {Strelsau: 0.3, Gothic architecture: 0.15, Great Fire of London: 0.08}}
  - {title: Laputan fever pandemic, category: Disease outbreaks, date: 2020-03-22, peak: 1000000,
     half_life: 26, build_up: 14, related: {Pandemic: 0.2, Spanish flu: 0.25, Quarantine: 0.1, Laputa: 0.08}}
  - {title: Discovery of the Atlantis tablets, category: Archaeology, date: 2020-08-18, peak: 1200000,
     half_life: 4, related: {Atlantis: 0.6, Rosetta Stone: 0.15, Radiocarbon dating: 0.08, Plato: 0.1}}
  - {title: 2020 Lilliputian egg referendum, category: Elections, date: 2020-11-08, peak: 1900000,
     half_life: 4, build_up: 9,
     related: {Big-Endian Party: 0.3, Little-Endian Party: 0.26, Lilliput: 0.2, Referendum: 0.1}}
  - {title: Laputan fever vaccine, category: Vaccination, date: 2021-01-12, peak: 420000, half_life: 24,
     build_up: 12, related: {Vaccine: 0.3, Herd immunity: 0.15, Clinical trial: 0.1, Cold chain: 0.05}}
  - {title: 2021 Brobdingnag earthquake and tsunami, category: Disasters, date: 2021-04-13, peak: 2600000,
     half_life: 3, earlier_titles: [2021 Lorbrulgrud tremor, 2021 Brobdingnag earthquake],
     related: {Brobdingnag: 0.3, Tsunami: 0.25, Earthquake: 0.2, Plate tectonics: 0.06}}
  - {title: 2021 Erewhon Games, category: Sports competitions, date: 2021-07-18, peak: 1200000,
     half_life: 6, build_up: 7, related: {Erewhon: 0.2, Marathon: 0.12, Swimming (sport): 0.12, Judo: 0.08}}
  - {title: Proof of the Lagado conjecture, category: Number theory, date: 2021-10-05, peak: 800000,
     half_life: 3, related: {Prime number: 0.3, Riemann hypothesis: 0.35, Millennium Prize Problems: 0.2}}
  - {title: Return to Laputa (film), category: Films, date: 2021-12-18, peak: 1250000, half_life: 9,
     build_up: 6, related: {Gulliver's Travels: 0.15, Laputa: 0.1, Airship: 0.05}}
  - {title: Lilliput–Blefuscu War, category: Wars, date: 2022-02-26, peak: 1700000, half_life: 14,
     related: {Blefuscu: 0.35, Lilliput: 0.3, Economic sanctions: 0.12, Ceasefire: 0.05, Refugee: 0.05}}
  - {title: 2022 eruption of Mount Erewhon, category: Geology, date: 2022-06-14, peak: 1500000,
     half_life: 3, related: {Mount Erewhon: 0.5, Volcano: 0.2, Volcanic ash: 0.12, Pompeii: 0.1}}
  - {title: 2022 Imaginary Nations Cup, category: Association football, date: 2022-09-18, peak: 1400000,
     half_life: 3, build_up: 12,
     related: {Ruritania national football team: 0.35, Lilliput national football team: 0.3,
               Offside (association football): 0.06}}
  - {title: Lagado Engine (chatbot), category: Artificial intelligence, date: 2022-11-22, peak: 520000,
     half_life: 50, build_up: 2, related: {Chatbot: 0.2, Language model: 0.2, Turing test: 0.1}}

# A program that fetches one page from desktops, and passes for a reader.
bot: {title: Paper clip, start: 2020-06-23, days: 3, views: 900000}

# Little-read articles that were made on `date`, in this order. One with `moved_aside` takes the title of an
# older article, which is moved to that name on the same day. The SQL dumps lack the last, as if they were older.
new_pages:
  - {title: Tarlenheim, date: 2021-05-10, views: 400, moved_aside: Tarlenheim (village)}
  - {title: Glubbdubdrib ferry, date: 2022-12-28, views: 900, in_dump: false}

# As in real files, a view or two a day of these titles carry the id of an unrelated article.
stray_ids: {"Special:Search": Calligraphy, "-": Etiquette}

# The source has no views for these days.
absent_days: [2021-08-24, 2021-08-25, 2021-08-26]

redirects:
  USA: United States
  UK: United Kingdom
  NYC: New York City
  Bombay: Mumbai
  WWII: World War II
  Second World War: World War II
  The Great War: World War I
  USSR: Soviet Union
  Soccer: Association football
  Beatles: The Beatles
  Mozart: Wolfgang Amadeus Mozart
  Shakespeare: William Shakespeare
  Einstein: Albert Einstein
  Flu: Influenza
  Acetaminophen: Paracetamol
  AI: Artificial intelligence
  Global warming: Climate change
  GDP: Gross domestic product
  Xmas: Christmas
  T. rex: Tyrannosaurus
  Sao Paulo: São Paulo
  Π: Pi
  Hirundo rustica: Barn swallow
  Apus apus: Common swift
