- name: apple-orchard (the train part)
  credit: the Fuji-SfM set
  licence: CC BY-NC-SA 4.0, which is non-commercial
- name: apple-defects (the train part)
  credit: GitHub user aabdurrauf
  licence: none stated
