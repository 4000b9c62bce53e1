mapping_set_id: https://example.org/clinic/codes-to-illnesses
mapping_set_title: The clinic's codes to the illness ontology
license: https://creativecommons.org/licenses/by/4.0/
creator_id:
  - clinic:records-office
curie_map:
  DX: https://example.org/clinic/codes/
  clinic: https://example.org/clinic/staff/
