# Which theme each section of Vital Articles stands for. The sections, and the articles in them, are the work of
# Wikipedia's editors; this table is model-labelled. The longest matching start of a section's path applies.
# People go to their field, as the built-in themes intend. Sections that name no one theme are left out.
Culture_and_the_arts:
  - Arts
  - People / Artists, musicians, and composers
  - People / Entertainers, directors, producers, and screenwriters
  - People / Writers and journalists / Writers
Geography_and_places:
  - Geography
Health_and_fitness:
  - Biological and health sciences / Health
  - People / Miscellaneous / Health and fitness
History_and_events:
  - History
  - People / Philosophers, historians, political and social scientists / Historians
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
  - Physical sciences
  - People / Scientists, inventors, and mathematicians
People_and_self:
  - Everyday life / Everyday life / Family and kinship
  - Everyday life / Everyday life / Sexuality and gender
  - Everyday life / Everyday life / Stages of life
Philosophy_and_thinking:
  - Philosophy and religion / Philosophy and religion / Philosophy
  - People / Philosophers, historians, political and social scientists / Philosophers
Religion_and_belief_systems:
  - Philosophy and religion
  - People / Religious figures
Society_and_social_sciences:
  - Society and social sciences
  - People / Politicians and leaders
  - People / Military personnel, revolutionaries, and activists
  - People / Philosophers, historians, political and social scientists / Social scientists
  - People / Writers and journalists / Journalists
  - People / Miscellaneous / Businesspeople
  - People / Miscellaneous / Crime
Technology_and_applied_sciences:
  - Technology
  - People / Scientists, inventors, and mathematicians / Computer scientists and programmers
  - People / Scientists, inventors, and mathematicians / Inventors and engineers
