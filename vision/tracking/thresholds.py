"""Every threshold by which the tracker decides. Lengths are in die sizes, unless a name or a comment says otherwise."""

# Seconds without motion before the dice count as at rest.
REST_SECONDS = 0.095
REST_WITHOUT_NOISE_SECONDS = 0.25  # without a sensor's noise, a repeated frame can't be told from a still one
REST_BESIDE_HAND_SECONDS = 0.2  # of everything but a hand
FROZEN_SECONDS = 2.0  # of only repeats, from a camera that has noise
BLIND_SECONDS = 1.5  # with no frame for this long, anything may have happened

# Seconds for which a throw that has been read is held back.
ABSENT_DIE_SECONDS = 0.8  # it left the picture, and may bounce back
HAND_IN_VIEW_SECONDS = 0.6  # the hand may hide a die
SPINNING_DIE_SECONDS = 2.0  # a small die may spin unseen by the thumbnails; after this long it is unsure
BETTER_PICTURE_SECONDS = 0.6  # for more frames of a doubtful die, and for a phone's sharp still
EXTRA_FRAMES = 2  # from which a doubtful die is read again
NEARLY_SURE = 0.75  # the confidence from which more frames of the same sharpness may settle a die
PLAINLY_A_DIE = 0.8  # the summed chance of its guesses, for a thing of unknown shape

# Motion, as the share of a die's square that changes.
LEAST_MOTION = 0.02
TREMOR = 0.15  # fainter motion along the scenery's edges is the camera's
SPOT_CHANGED = 0.06  # the share of a die's middle
NOTHING_NEW = 0.1
LEAST_BLOB = 0.25  # a thing that may be a die
LONGEST_BLOB = 2.0
RESTLESS_SECONDS = 8.0  # no die spins for this long: it is a screen, a candle or a fan
RESTLESS_PAUSE_SECONDS = 1.5
HISTORY_FRAMES = 48  # with motion in them

# Light and noise, in levels of 255.
DARK = 36
EDGE = 14
LEAST_NOISE_FLOOR = 4.5
NOISE_FLOOR_PER_LEVEL = 3.8
LEAST_NOISE = 0.12  # drawings, slide-shows and heavily compressed streams have less
REPEAT = 0.35  # of the usual noise: a frame that changes less is a repeat

# Hands.
HAND_AREA = 8.0  # in dice's squares
HAND_LENGTH = 2.4
HAND_TO_BORDER = 0.5  # an arm may vanish against a wooden rim
HAND_OUTLINE_GAP = 0.3
PALM_SIDE = 2.0  # nearly all of such a square changes colour under a palm
PALM_SHARE = 0.9
HAND_COLOUR, HAND_COLOUR_SHARE = 8, 0.06  # the least change of colour: levels, plus a share of each picture's
FINGER_WIDTH = 0.3
HAND_SHARPER = 1.3  # how much more contrast its outline has than the floor had there
FINGERTIP_SECONDS = 0.14  # for so long after a palm has gone, what moves there is still the hand
HAND_BECOMES_SCENERY_SECONDS = 2.0
TAKEN_SECONDS = 1.2  # a knocked die rests sooner than this after it leaves its place
VACANT_SECONDS = 0.15  # an old die's place must be bare for so long, before the same face there is a new throw
FLOOR_SHARE = 0.25  # of the ring round a die, which its place must resemble to be bare
FLOOR_COLOUR, FLOOR_COLOUR_SHARE = 20, 0.2  # how closely: levels, plus a share of the ring's

# The camera's own movement.
CAMERA_MOTION_SPAN = 2.5  # narrower motion is never the camera's
CAMERA_BUMPED = 0.15
CAMERA_CARRIED = 1.0  # the old dice are forgotten
FLOOR_STILL_SECONDS = 0.2  # before a die stops, or it was not seen to roll
CAMERA_SETTLED_SECONDS = 1.0
LEAST_REGAINED = 0.1  # the share of the lost edges that undoing a shift must bring back
REGAINED_PER_SPOILT = 3
FLOOR_MISFIT = 1.1  # how much worse the floor's grain may fit afterwards
SCENERY_LOST = 0.5  # the share of its edges that must have gone, for a picture to show another view
LEAST_SCENERY = 8.0  # a bare floor has too little to tell
SLIDE_CUT = 0.8  # the share of all change that comes in one frame, in a slide-show

# A die that leaves the picture.
EXIT_MARGIN = 0.35  # from the border, when it is last seen
EXIT_STEP = 1.7  # how far it goes between two frames
EXIT_RATIO = 1.5  # of what is new near that place, before it left and after

# Knowing a die again.
SAME_PLACE = 0.35
ANOTHER_PLACE = 0.5
OWN_SHADOW = 0.9  # a new thing nearer than this to a die is part of it
JOLTED = 1.0  # with the tray
NUDGED = 1.6  # by another die
SAME_FACE_MATCH = 0.6  # correlations of markings: where the recognizer reads the same face,
UNSURE_FACE_MATCH = 0.72  # where it has changed its mind,
SLIDE_FACE_MATCH = 0.93  # and the same in a slide-show
IN_PLACE_MATCH = 0.8
STEADY_MATCH = 0.85
SHAPE_MATCH = 0.85
TINTS_UNLIKE = 0.9  # the distance between two colours
TINT_RATIO = 1.5  # how much nearer to a die's colour a moving thing must be than the floor is

# A die's size.
DICE_ACROSS_PICTURE = 9  # until one has been read
SIZES_REMEMBERED = 15

# The camera's slant, in degrees.
COCKED_DEGREES = 16.0
LEAN_SCATTER_DEGREES = 10.0  # the recognizer's own error is about 3, and rarely more than this
SAME_SLANT_DEGREES = 12.0  # the recognizer is trained to bear an error of about 15
DICE_FOR_SLANT = 2
DICE_FOR_COCKED = 8
DICE_REMEMBERED = 24
