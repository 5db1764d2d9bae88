"""The stock sentences of the demo's captions, in English and Korean."""

from typing import NamedTuple


class Text(NamedTuple):
    """The same words in both languages."""

    en: str
    ko: str


ARRANGEMENTS = {
    "Bird-and-flower": Text("A pair rests beneath an arching branch.", "휘어진 가지 아래 한 쌍이 쉬고 있다."),
    "Character": Text("Thick brush strokes fill the middle of the sheet.", "굵은 획이 화면 가운데를 채운다."),
    "Landscape": Text("Distant peaks rise in layers above a river.", "강 너머로 먼 봉우리가 겹겹이 솟아 있다."),
    "Fish-and-crab": Text("Rippling water covers most of the sheet.", "물결이 화면 대부분을 덮고 있다."),
    "Composite": Text("Framed panels divide the sheet.", "테를 두른 칸들이 화면을 나눈다."),
    "Flower": Text("Blooms climb an upright stem above a rock.", "바위 위 곧은 줄기를 따라 꽃송이가 피어오른다."),
    "Vessels-and-implements": Text("Belongings are set out on shelves.", "선반마다 물건이 놓여 있다."),
    "Figure": Text("One tall subject stands in the foreground.", "앞쪽에 주인공 하나가 크게 서 있다."),
    "Narrative": Text("Small scenes follow one another in tiers.", "작은 장면들이 층층이 이어진다."),
    "Auspicious-animal": Text("One great form soars among clouds.", "커다란 형상 하나가 구름 사이로 솟는다."),
    "Fruit-and-vegetable": Text("A heaped dish stands on a table.", "상 위에 수북이 담긴 그릇이 놓여 있다."),
    "Animal": Text("A pair roams under a large tree.", "큰 나무 아래 한 쌍이 거닌다."),
    "Scholar-stone": Text("A tall, pierced rock takes the centre.", "구멍 뚫린 높은 바위가 가운데를 차지한다."),
    "Grass-and-insect": Text("Small lives hover over a meadow.", "풀밭 위로 작은 생명들이 맴돈다."),
    "Daoist-figure": Text("Two travellers ride clouds across the sea.", "두 나그네가 구름을 타고 바다를 건넌다."),
    "Architecture": Text("Walled courts are laid out symmetrically.", "담을 두른 마당이 좌우 대칭으로 펼쳐진다."),
}
VAGUE_ARRANGEMENTS = (
    Text("The composition is flat and balanced.", "구도가 평면적이고 균형 잡혀 있다."),
    Text("Empty space sets off the subject.", "여백이 소재를 돋보이게 한다."),
    Text("The subjects are arranged freely.", "소재를 자유롭게 배치하였다."),
)

# Where a work was used cannot be seen in it, so this is what a caption adds to the picture.
USES = {
    "Bird-and-flower": Text("It hung in a bridal chamber.", "신방에 걸었다."),
    "Character": Text("It taught children the virtues.", "아이들에게 덕목을 가르치는 데 썼다."),
    "Landscape": Text("It stood in a guest room.", "사랑방에 두었다."),
    "Fish-and-crab": Text("It was given before an examination.", "과거를 앞두고 선물하였다."),
    "Composite": Text("It decorated an attic door.", "다락문을 꾸몄다."),
    "Flower": Text("It was set up at feasts.", "잔치 때 펼쳐 놓았다."),
    "Vessels-and-implements": Text("It stood behind a writing desk.", "서안 뒤에 세워 두었다."),
    "Figure": Text("It honoured an ancestor.", "조상을 기리는 데 썼다."),
    "Narrative": Text("It was shown while an old tale was told.", "옛이야기를 들려줄 때 펼쳤다."),
    "Auspicious-animal": Text("It was pasted on a gate at New Year.", "새해에 대문에 붙였다."),
    "Fruit-and-vegetable": Text("It marked a good harvest.", "풍년을 기념하였다."),
    "Animal": Text("It hung in an officer's quarters.", "무관의 거처에 걸었다."),
    "Scholar-stone": Text("It was exchanged between old friends.", "오랜 벗끼리 주고받았다."),
    "Grass-and-insect": Text("It served as a pattern for embroidery.", "자수의 밑그림으로 썼다."),
    "Daoist-figure": Text("It was a gift for a sixtieth birthday.", "회갑 선물로 주었다."),
    "Architecture": Text("It was used in memorial rites.", "제사 때 사용하였다."),
}

TECHNIQUE_NOTES = {
    "colour": Text("It is painted in thick mineral colours.", "진한 광물 안료로 채색하였다."),
    "light wash": Text("It is tinted with thin washes.", "엷은 색으로 담채하였다."),
    "ink": Text("It is painted in ink alone.", "먹만으로 그렸다."),
}
VAGUE_PRODUCTION = (
    Text("It was painted with a brush on mulberry paper.", "한지에 붓으로 그렸다."),
    Text("The outlines were drawn first.", "윤곽선을 먼저 그렸다."),
    Text("It was probably one panel of a screen.", "병풍의 한 폭이었을 것으로 보인다."),
    Text("It is the work of an unnamed painter.", "이름 모를 화가의 작품이다."),
)

# The same endings serve every genre: a definition of the genre would survive the masking of its name.
OVERVIEW_ENDINGS = (
    Text("a genre that was popular in ordinary homes", "민간에서 널리 사랑받은 화목이다."),
    Text("a genre that travelling painters often supplied", "떠돌이 화가들이 즐겨 그린 화목이다."),
)
PLACES = (Text("near the top", "위쪽에"), Text("in the middle", "가운데에"), Text("near the bottom", "아래쪽에"))


def with_particle(noun: str, after_consonant: str, after_vowel: str) -> str:
    """Attach the form of a Korean particle that suits the noun's last syllable."""
    has_final_consonant = (ord(noun[-1]) - ord("가")) % 28 != 0
    return noun + (after_consonant if has_final_consonant else after_vowel)
