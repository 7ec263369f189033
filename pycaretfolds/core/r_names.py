"""Names from caret 7.0-1, so that a real one is not taken for a misspelling."""

#: Every `method` of caret's train.
CARET_METHODS = frozenset(
    """
ANFIS AdaBag AdaBoost.M1 BstLm C5.0 C5.0Cost C5.0Rules C5.0Tree CSimca DENFIS FH.GBML FIR.DM
FRBCS.CHI FRBCS.W FS.HGD GFS.FR.MOGUL GFS.LT.RS GFS.THRIFT HYFIS J48 JRip LMT Linda LogitBoost M5
M5Rules Mlda ORFlog ORFpls ORFridge ORFsvm OneR PART PRIM PenalizedLDA QdaCov RFlda RRF RRFglobal
RSimca Rborist SBC SLAVE WM ada adaboost amdai avNNet awnb awtan bag bagEarth bagEarthGCV bagFDA
bagFDAGCV bam bartMachine bayesglm binda blackboost blasso blassoAveraged bridge brnn bstSm bstTree
cforest chaid ctree ctree2 cubist dda deepboost dnn dwdLinear dwdPoly dwdRadial earth elm enet
evtree extraTrees fda foba gam gamLoess gamSpline gamboost gaussprLinear gaussprPoly gaussprRadial
gbm gbm_h2o gcvEarth glm glm.nb glmStepAIC glmboost glmnet glmnet_h2o gpls hda hdda hdrda icr
kernelpls kknn knn krlsPoly krlsRadial lars lars2 lasso lda lda2 leapBackward leapForward leapSeq lm
lmStepAIC loclda logicBag logreg lssvmLinear lssvmPoly lssvmRadial lvq manb mda mlp mlpKerasDecay
mlpKerasDecayCost mlpKerasDropout mlpKerasDropoutCost mlpML mlpSGD mlpWeightDecay mlpWeightDecayML
monmlp msaenet multinom mxnet mxnetAdam naive_bayes nb nbDiscrete nbSearch neuralnet nnet nnls
nodeHarvest null ordinalNet ordinalRF ownn pam parRF partDSA pcaNNet pcr pda pda2 penalized plr pls
plsRglm polr ppr pre protoclass qda qrf qrnn rFerns randomGLM ranger rbf rbfDDA rda regLogistic
relaxo rf rfRules ridge rlda rlm rmda rocc rotationForest rotationForestCp rpart rpart1SE rpart2
rpartCost rpartScore rqlasso rqnc rrlda rvmLinear rvmPoly rvmRadial sda sdwd simpls slda smda snn
sparseLDA spikeslab spls stepLDA stepQDA superpc svmBoundrangeString svmExpoString svmLinear
svmLinear2 svmLinear3 svmLinearWeights svmLinearWeights2 svmPoly svmRadial svmRadialCost
svmRadialSigma svmRadialWeights svmSpectrumString tan tanSearch treebag vbmpRadial vglmAdjCat
vglmContRatio vglmCumulative widekernelpls wsrf xgbDART xgbLinear xgbTree xyf
""".split()  # noqa: SIM905
)

#: What caret exports and pycaretfolds does not, with an underscore for a dot.
OTHER_CARET_FUNCTIONS = frozenset(
    """
LPH07_1 LPH07_2 MeanSD SLC14_1 SLC14_2 anovaScores avNNet bag bagControl bagEarth
bagEarthStats bagFDA calibration caretGA caretSA caretSBF caretTheme cforestStats
checkConditionalX checkInstall checkResamples class2ind classDist cluster compare_models contr_dummy
contr_ltfr createModel ctreeBag dotPlot expandParameters expoTrans extractPrediction extractProb
flatTable gafs gafsControl gafs_initial gafs_lrSelection
gafs_raMutation gafs_rwSelection gafs_spCrossover gafs_tourSelection gafs_uCrossover gamFormula
gamFuncs gamScores getModelInfo getSamplingInfo hasTerms icr index2vec ipredStats
knn3Train knnreg knnregTrain ldaBag ldaFuncs ldaSBF learning_curve_dat lift lmSBF lrFuncs
maxDissim minDiss nbBag nbFuncs nbSBF nnetBag nullModel nzv
outcome_conversion panel_calibration panel_lift panel_lift2 panel_needle pcaNNet
plotClassProbs plotObsVsPred plsBag plsda
predictionFunction probFunction progress resampleHist resampleSummary
resampleWrapper rfGA rfSA rfSBF rfStats rfeIter safs safsControl safs_initial
safs_perturb safs_prob sbf sbfControl sbfIter sortImp spatialSign splsda
sumDiss svmBag thresholder treebagFuncs treebagGA treebagSA treebagSBF twoClassSim var_seq
well_numbered
""".split()  # noqa: SIM905
)
