import pytest
from test_sources_support import TIMES, clocks, ids, read, said

SAID = [("지우", "회고는 금요일 : 오후 4시\n\n장소는 3층"), ("Tom Reyes (QA)", "Is R&D <b2> coming?")]
KAKAO = {
    "windows": """\
기획팀 님과 카카오톡 대화
저장한 날짜 : 2026-05-06 10:00:00

--------------- 2026년 5월 4일 월요일 ---------------
지우님이 Tom님, 보라님을 초대하였습니다.
[지우] [오전 12:07] 회고는 금요일 : 오후 4시

장소는 3층
보라님이 나갔습니다.
[지우] [오전 12:08] 사진 3장
[오픈채팅봇] [오전 12:08] 환영합니다
--------------- 2026년 5월 5일 화요일 ---------------
[Tom Reyes (QA)] [오후 12:30] Is R&D <b2> coming?
[지우] [오후 12:31] 파일: 회고 양식.xlsx
""",
    "windows in English": """\
기획팀 with KakaoTalk Chats
Date Saved : 2026-05-06 10:00:00

--------------- Monday, May 4, 2026 ---------------
[지우] [12:07 AM] 회고는 금요일 : 오후 4시

장소는 3층
Bora Kim joined this chatroom.
--------------- Tuesday, May 5, 2026 ---------------
[Tom Reyes (QA)] [12:30 PM] Is R&D <b2> coming?
지우 invited Bora Kim and Sol.
[지우] [12:31 PM] Emoticons
""",
    "android": """\
기획팀 4 님과 카카오톡 대화
저장한 날짜 : 2026년 5월 6일 오전 10:00


2026년 5월 4일 오전 12:07
2026년 5월 4일 오전 12:07, 지우 : 회고는 금요일 : 오후 4시

장소는 3층

2026년 5월 5일 오후 12:30
2026년 5월 5일 오후 12:30, 보라님이 들어왔습니다.
운영정책을 위반한 메시지로 신고 접수 시 카카오톡 이용에 제한이 있을 수 있습니다.
2026년 5월 5일 오후 12:30, Tom Reyes (QA) : Is R&D <b2> coming?
2026년 5월 5일 오후 12:31, 지우 : 삭제된 메시지입니다.
""",
    "ios with a 24-hour clock": """\
Talk_2026.5.6 10:00-1.txt
저장한 날짜 : 2026. 5. 6. 10:00


2026년 5월 4일 월요일
2026. 5. 4. 00:07, 지우 : 회고는 금요일 : 오후 4시

장소는 3층
2026년 5월 5일 화요일
2026. 5. 5. 12:30: 보라님이 들어왔습니다.
2026. 5. 5. 12:30, Tom Reyes (QA) : Is R&D <b2> coming?
메시지가 삭제되었습니다.
""",
    "ios in English": """\
Talk_2026.5.6 10:00-1.txt
Date Saved : May 6, 2026 at 10:00\u202fAM

Monday, May 4, 2026
May 4, 2026 at 12:07\u202fAM, 지우 : 회고는 금요일 : 오후 4시

장소는 3층

Tuesday, May 5, 2026
May 5, 2026 at 12:30\u202fPM, Tom Reyes (QA) : Is R&D <b2> coming?
May 5, 2026 at 12:31\u202fPM, 지우 : Photo
""",
    "macos": """\
Date,User,Message
2026-05-04 00:07:00,"지우","회고는 금요일 : 오후 4시

장소는 3층"
2026-05-04 00:08:00,"보라","보라님이 들어왔습니다."
2026-05-05 12:30:00,"Tom Reyes (QA)","Is R&D <b2> coming?"
2026-05-05 12:31:00,"지우","동영상"
,,메시지가 삭제되었습니다.
""",
}


@pytest.mark.parametrize("device", KAKAO)
def test_kakaotalk_from_each_device(device):
    assert (said(KAKAO[device]), clocks(KAKAO[device])) == (SAID, TIMES)


@pytest.mark.parametrize("device", ["windows", "android", "macos"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
def test_kakaotalk_as_windows_saves_it(device, encoding):
    assert read(KAKAO[device].replace("\n", "\r\n").encode(encoding)) == read(KAKAO[device])


def test_spaces_at_line_ends_change_nothing():
    assert read(KAKAO["android"].replace("\n", "  \n")) == read(KAKAO["android"])


def test_a_longer_export_keeps_its_ids_and_another_room_has_its_own():
    longer = KAKAO["android"].replace("기획팀 4", "기획팀 5") + "2026년 5월 6일 오전 9:00, 보라 : 네\n"
    assert ids(longer, "later.txt")[:2] == ids(KAKAO["android"], "first.txt") == ids(KAKAO["windows"])
    assert not set(ids(KAKAO["android"].replace("기획팀", "영업팀"))) & set(ids(KAKAO["android"]))


def test_a_typed_date_and_a_pasted_line_stay_in_their_message():
    typed = "워크숍 날짜\n[보라] [오후 3:00] 이 날 어때요\n2026년 6월 12일 금요일"
    chat = f"2026년 5월 4일 오전 9:00, 지우 : {typed}\n2026년 5월 4일 오전 9:01, 보라 : 사진 올릴게요\n"
    assert said(chat) == [("지우", typed), ("보라", "사진 올릴게요")]


def test_an_id_tells_nothing_of_a_secret():
    assert ids("[지우] [오전 9:00] 비번은 tulip99") == ids("[지우] [오전 9:00] 비번은 daisy42")


@pytest.mark.parametrize(("clock", "time"), [("밤 12:07", "00:07"), ("밤 11:07", "23:07"), ("낮 1:07", "13:07")])
def test_parts_of_the_day(clock, time):
    assert clocks(f"2026년 5월 4일 {clock}, 지우 : 네") == [f"2026-05-04 {time}"]
